#pragma once

#include "worker/kernel/rays.h"
#include "worker/kernel/records.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Holds a tile's rays by their slots, so that any of them can be packed into one group.
class RayTable {
 public:
  HWY_INLINE void store(int group, const Rays& rays) {
    const auto& [origin, direction, t_max, skip, hit] = rays;
    auto* first = reinterpret_cast<std::byte*>(&records_[static_cast<std::size_t>(group) * kLanes]);
    scatter4({origin.x, origin.y, origin.z, t_max}, first, sizeof(Record));
    scatter4({direction.x, direction.y, direction.z, from_bits(skip)}, first + sizeof(Vec4f),
             sizeof(Record));
  }

  HWY_INLINE Rays gather(Uint slots) const {
    const LaneRecords record(records_[0].data(), slots * std::uint32_t{sizeof(Record)});
    const auto [origin, t_max] = record.field(0);
    const auto [direction, skip] = record.field(1);
    return {origin, direction, t_max, as_bits(skip), kNoRef};
  }

 private:
  using Record = std::array<Vec4f, 2>;

  std::array<Record, kTileRays> records_{};
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
