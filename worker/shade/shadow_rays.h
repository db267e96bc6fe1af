#pragma once

#include "common/base/ray_counts.h"
#include "worker/shade/kernel_light.h"
#include "worker/shade/surface_hits.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A tile of shadow rays, toward a light or the sky.
struct ShadowRays {
  // Sets up a group's rays for the `lit` lanes. Returns the set of just that group if any of its
  // rays must be traced, and otherwise the empty set.
  HWY_INLINE GroupSet aim(int group, const SurfaceHits& hits, const Float3& origin,
                          const KernelLight::Path& path, Mask lit, RayCounts& counts) {
    const Mask tested = lit & hits.material.shadowed;
    Rays& ray = rays[group];
    ray.origin = origin;
    ray.direction = path.direction;
    ray.t_max = select(tested, path.t_max, kInactive);
    ray.skip = hits.front_skip;
    lit_anyway[group] = and_not(lit, tested);
    counts.shadow += count(tested);
    return GroupSet{any(tested)} << group;
  }

  // Returns the lanes that the light reaches, once the rays have been traced.
  HWY_INLINE Mask arrived(int group) const { return rays[group].active() | lit_anyway[group]; }

  Tile<Rays> rays{};
  // These lanes are lit without a ray, because their materials receive no shadows.
  Tile<Mask> lit_anyway;
  // This is the fraction of the light that transparent shapes let through.
  Tile<Float3> transmittance;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
