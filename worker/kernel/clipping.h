#pragma once

#include "worker/kernel/rays.h"
#include "worker/kernel/records.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Returns what is left of the hits once the materials' clip planes have cut their surfaces away.
HWY_NOINLINE inline Hit clip(const Geometry& geometry, const Uint& materials, const Rays& rays,
                             const Hit& hit) {
  const Vec4fLanes range =
      AnyRecords(geometry.clip_ranges, shift_left<kKindBits + kExtendedFieldsLog2>(materials),
                 hit.lanes)
          .field(0);
  const Float3 first_point = rays.at(hit.distance);
  const Float3 second_point = rays.at(hit.second);
  Mask first = hit.lanes;
  Mask second = hit.lanes & (hit.second < kFarT);
  for (std::uint32_t i = 0;; ++i) {
    const Mask lanes = (first | second) & (Uint(i) < as_bits(range.w));
    if (!any(lanes)) break;
    const auto [normal, offset] =
        AnyRecords(geometry.clip_planes, shift_left<kKindBits>(as_bits(range.xyz.z) + i), lanes)
            .field(0);
    first = and_not(first, lanes & (dot(normal, first_point) > offset));
    second = and_not(second, lanes & (dot(normal, second_point) > offset));
  }
  return {first | second, select(first, hit.distance, hit.second),
          select(first & second, hit.second, kInfinity)};
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
