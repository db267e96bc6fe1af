#pragma once

#include <vector>

#include "worker/shade/sampler.h"
#include "worker/shade/scene_intersector.h"
#include "worker/shade/shadow_rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Estimates ambient occlusion with cosine-weighted rays over the hemisphere. Each thread has its
// own.
class AmbientOcclusion {
 public:
  AmbientOcclusion(const SceneInView& built, SceneIntersector& intersector, const Sampler& sampler,
                   ShadowRays& shadows)
      : built_(built), intersector_(intersector), sampler_(sampler), shadows_(shadows) {}

  // Calls receive(group, light) with the sky's light at the hits. If the sky is black, the hits'
  // ambient terms are scaled by their unoccluded fraction instead.
  template <class Receive>
  void gather(Tile<SurfaceHits>& tile, GroupSet groups, SampleDimension dimension,
              RayCounts& counts, const Receive& receive) {
    const Occlusion& occlusion = built_.params.occlusion;
    const auto t_max =
        static_cast<float>(std::min<double>(occlusion.max_distance * built_.space.scale, kFarT));
    Tile<Float3> unoccluded;
    // Each group of hits fills several groups of shadow rays. This maps the latter to the former.
    Tile<int> owners;
    int filled = 0;
    GroupSet tested = 0;
    Fans fans;
    fans.rays = occlusion.rays;
    const auto trace = [&]() MPITRACE_INLINE_LAMBDA {
      if (tested != 0)
        intersector_.find_shadows(shadows_.rays, tested, fans, shadows_.transmittance);
      tested = fans.starts = 0;
      for (int slot = 0; slot < filled; ++slot) {
        Float3& sum = unoccluded[owners[slot]];
        sum = select(shadows_.arrived(slot), sum + shadows_.transmittance[slot], sum);
      }
      filled = 0;
    };
    sobol_points_.resize(occlusion.rays);
    for (int ray = 0; ray < occlusion.rays; ++ray)
      sobol_points_[ray] = sampler_.sobol_point(dimension, ray, occlusion.rays);
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      const SurfaceHits& hits = tile[group];
      const Float coefficient =
          sky_is_black() ? max_abs(hits.material.ambient) : hits.material.diffuse;
      unoccluded[group] = all3(0.0F);
      for (const Sampler::SobolPoint& sobol : sobol_points_) {
        // The normal plus a uniform point on the unit sphere is a cosine-weighted direction. The
        // sphere is shrunk a little, so that the sum is never zero.
        const Float3 direction =
            unit(hits.normal + sample_sphere(sampler_.point(sobol, group)) * 0.9999F);
        if (filled == 0 || owners[filled - 1] != group) {
          fans.starts |= GroupSet{1} << filled;
          fans.normals[filled] = hits.normal;
          fans.instances[filled] =
              built_.features.extended_shading ? hits.opaque_instance : kNoInstance;
        }
        owners[filled] = group;
        shadows_.transmittance[filled] = all3(1.0F);
        tested |= shadows_.aim(filled, hits, hits.front, {direction, t_max},
                               hits.lanes & (coefficient > 0.0F), counts);
        if (++filled == kTileGroups) trace();
      }
    }
    trace();
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Float3 visibility = unoccluded[group] * (1 / static_cast<float>(occlusion.rays));
      if (sky_is_black()) tile[group].material.ambient = tile[group].material.ambient * visibility;
      receive(group, splat(occlusion.sky) * visibility);
    }
  }

 private:
  bool sky_is_black() const { return built_.params.occlusion.sky == Rgb{}; }

  const SceneInView& built_;
  SceneIntersector& intersector_;
  const Sampler& sampler_;
  ShadowRays& shadows_;
  std::vector<Sampler::SobolPoint> sobol_points_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
