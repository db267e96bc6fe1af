#pragma once

#include "common/base/ray_counts.h"
#include "worker/shade/kernel_light.h"
#include "worker/shade/surface_hits.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A tile of rays from surfaces toward light.
struct ShadowRays {
  // Returns the group, if it has any shadow ray.
  HWY_INLINE GroupSet aim(int group, const SurfaceHits& hits, const KernelLight::Path& path,
                          Mask lit, RayCounts& counts) {
    const Mask tested = lit & hits.material.shadowed;
    Rays& ray = rays[group];
    ray.origin = hits.front;
    ray.direction = path.direction;
    ray.t_max = select(tested, path.t_max, kInactive);
    ray.skip = hits.front_skip;
    lit_anyway[group] = and_not(lit, tested);
    counts.shadow += count(tested);
    return GroupSet{any(tested)} << group;
  }

  HWY_INLINE Mask arrived(int group) const { return rays[group].active() | lit_anyway[group]; }

  Tile<Rays> rays{};
  // The lanes whose surfaces take no shadows.
  Tile<Mask> lit_anyway;
  // The share of the light that veils let through.
  Tile<Float3> kept;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
