#pragma once

#include "worker/kernel/records.h"
#include "worker/shade/scene_in_view.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Says in each lane which geometry's table a hit's Ref points into, and which normal set it has.
struct HitGeometries {
  // This number stands for the geometry that is traced directly.
  static constexpr std::uint32_t kDirect = ~0U;

  Uint numbers;
  Uint normal_sets;

  // Calls use(geometry, normal set, lanes) for each such pair among the chosen lanes.
  template <class Use>
  HWY_INLINE void for_each(const SceneInView& built, Mask chosen, const Use& use) const {
    while (any(chosen)) {
      const std::uint32_t number = first_of(numbers, chosen);
      const std::uint32_t normal_set = first_of(normal_sets, chosen);
      const Mask same = chosen & equal(numbers, number) & equal(normal_sets, normal_set);
      chosen = and_not(chosen, same);
      use(number == kDirect ? built.opaque.shapes : built.instanced.geometries[number],
          static_cast<int>(normal_set), same);
    }
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
