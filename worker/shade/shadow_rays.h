#pragma once

#include "common/protocol/timings.h"
#include "worker/shade/hits.h"
#include "worker/shade/light.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A tile of rays from surfaces toward light.
struct ShadowRays {
  // Returns the group, if it has any shadow ray.
  HWY_INLINE GroupSet aim(int group, const Hits& hits, const PlacedLight::Path& path, Mask lit,
                          RayCounts& counts) {
    const Mask tested = lit & hits.material.shadowed;
    Rays& ray = rays[group];
    ray.origin = hits.front;
    ray.direction = path.direction;
    ray.limit = select(tested, path.limit, kRetired);
    ray.skip = hits.front_skip;
    lit_anyway[group] = and_not(lit, tested);
    counts.shadow += count(tested);
    return GroupSet{any(tested)} << group;
  }

  HWY_INLINE Mask arrived(int group) const { return rays[group].live() | lit_anyway[group]; }

  Tile<Rays> rays{};
  // The lanes whose surfaces take no shadows.
  Tile<Mask> lit_anyway;
  // The share of the light that veils let through.
  Tile<Float3> kept;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
