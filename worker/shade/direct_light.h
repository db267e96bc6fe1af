#pragma once

#include "common/protocol/timings.h"
#include "worker/kernel/ray_finder.h"
#include "worker/shade/hits.h"
#include "worker/shade/light.h"
#include "worker/shade/power.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The colour that surfaces get straight from the lights. One for each thread.
class DirectLight {
 public:
  DirectLight(const Stage& stage, RayFinder& finder) : stage_(stage), finder_(finder) {
    for (const Light& light : stage.lights) lights_.emplace_back(light, stage.frame);
  }

  void gather(const Tile<Hits>& hits, GroupSet groups, RayCounts& counts) {
    for (GroupSet left = groups; left != 0;)
      sums_[take_lowest_bit(left)] = {all3(0.0F), all3(0.0F)};
    for (std::size_t i = 0; i < lights_.size(); ++i) {
      const PlacedLight& light = lights_[i];
      const auto [facing, tested] = aim_at(light, hits, groups, counts);
      if (tested != 0) finder_.find_any(shadow_rays_, tested, stage_.light_grids[i]);
      for (GroupSet left = facing; left != 0;) {
        const int group = take_lowest_bit(left);
        const Rays& rays = shadow_rays_[group];
        add(light, hits[group], rays.direction, rays.live() | lit_anyway_[group], sums_[group]);
      }
    }
  }

  // After gather(): all of a surface's colour but what it reflects and transmits.
  HWY_INLINE Float3 colour(const Hits& hits, int group) const {
    const MaterialLanes& material = hits.material;
    Float3 received = material.ambient + sums_[group].diffuse * material.diffuse;
    if (stage_.rules.saturate == Toggle::kOn) received = min(received, all3(1.0F));
    return hits.colour * (received + all3(material.emit)) + material.glow +
           material.specular * sums_[group].highlight;
  }

 private:
  struct Sums {
    Float3 diffuse;
    Float3 highlight;
  };

  // The groups in which any surface faces the light, and those in which any has a shadow ray.
  struct Aimed {
    GroupSet facing = 0;
    GroupSet tested = 0;
  };

  Aimed aim_at(const PlacedLight& light, const Tile<Hits>& tile, GroupSet groups,
               RayCounts& counts) {
    Aimed aimed;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Hits& hits = tile[group];
      const PlacedLight::Path path = light.path_from(hits.front);
      const Mask lit = hits.lanes & (dot(hits.normal, path.direction) > 0.0F) & (path.limit > 0.0F);
      Rays& rays = shadow_rays_[group];
      rays.origin = hits.front;
      rays.direction = path.direction;
      const Mask tested = lit & hits.material.shadowed;
      rays.limit = select(tested, path.limit, kRetired);
      rays.skip = hits.front_skip;
      lit_anyway_[group] = and_not(lit, tested);
      counts.shadow += count(tested);
      aimed.facing |= GroupSet{any(lit)} << group;
      aimed.tested |= GroupSet{any(tested)} << group;
    }
    return aimed;
  }

  HWY_INLINE static void add(const PlacedLight& light, const Hits& hits, const Float3& direction,
                             Mask lit, Sums& sums) {
    if (!any(lit)) return;
    const Float cosine = select(lit, dot(hits.normal, direction), 0.0F);
    sums.diffuse = sums.diffuse + splat(light.colour) * cosine;

    const Float alignment = dot(hits.mirror_direction, direction);
    const Mask shiny = lit & (alignment > 0.0F) & (max_abs(hits.material.specular) > 0.0F);
    if (!any(shiny)) return;
    const Float highlight = select(shiny, power(alignment, hits.material.shininess), 0.0F);
    sums.highlight = sums.highlight + splat(light.highlight) * highlight;
  }

  Tile<Rays> shadow_rays_{};
  Tile<Sums> sums_;
  Tile<Mask> lit_anyway_;
  const Stage& stage_;
  RayFinder& finder_;
  std::vector<PlacedLight> lights_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
