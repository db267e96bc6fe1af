#pragma once

#include <vector>

#include "common/protocol/timings.h"
#include "worker/shade/dice.h"
#include "worker/shade/layers.h"
#include "worker/shade/light.h"
#include "worker/shade/power.h"
#include "worker/shade/sky_light.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The colour that surfaces get straight from the lights and the open sky. One for each thread.
class DirectLight {
 public:
  DirectLight(const Stage& stage, Layers& layers, const Dice& dice)
      : stage_(stage), layers_(layers), dice_(dice), sky_(stage, layers, dice, shadows_) {
    for (const Light& light : stage.lights) lights_.emplace_back(light, stage.space);
  }

  void gather(Tile<Hits>& hits, GroupSet groups, Purpose purpose, RayCounts& counts) {
    for (GroupSet left = groups; left != 0;)
      sums_[take_lowest_bit(left)] = {all3(0.0F), all3(0.0F)};
    for (std::uint32_t i = 0; i < lights_.size(); ++i) {
      const PlacedLight& light = lights_[i];
      if (!light.is_soft && !light.varies && !stage_.needs.dimming) {
        add_light<false>(i, {}, hits, groups, counts);
        continue;
      }
      const int parts = light.is_soft ? stage_.rules.sampling.light_rays : 1;
      for (int part = 0; part < parts; ++part) {
        add_light<true>(i,
                        {dice_.roll(purpose.then(i), part, parts), 1 / static_cast<float>(parts)},
                        hits, groups, counts);
      }
    }
    if (stage_.rules.occlusion.rays == 0) return;
    sky_.gather(hits, groups, purpose.then(lights_.size()), counts,
                [&](int group, const Float3& light) MPITRACE_INLINE_LAMBDA {
                  sums_[group].diffuse = sums_[group].diffuse + light;
                });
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

  // Of a light.
  struct Part {
    Dice::Throw thrown;
    float share;
  };

  // Without kDimmed, the whole light arrives or none of it.
  template <bool kDimmed>
  void add_light(std::uint32_t number, const Part& part, const Tile<Hits>& tile, GroupSet groups,
                 RayCounts& counts) {
    const PlacedLight& light = lights_[number];
    GroupSet facing = 0;
    GroupSet tested = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Hits& hits = tile[group];
      const PlacedLight::Path path =
          kDimmed && light.is_soft ? light.path_from(hits.front, dice_.point(part.thrown, group))
                                   : light.path_from(hits.front);
      Mask lit = hits.lanes & (dot(hits.normal, path.direction) > 0.0F) & (path.limit > 0.0F);
      if constexpr (kDimmed) {
        shadows_.kept[group] = all3(1.0F);
        strengths_[group] = light.varies && any(lit) ? light.strength(path) : 1.0F;
        lit = lit & (strengths_[group] > 0.0F);
      }
      tested |= shadows_.aim(group, hits, path, lit, counts);
      facing |= GroupSet{any(lit)} << group;
    }
    if (tested != 0)
      layers_.find_shadows(shadows_.rays, tested, stage_.light_grids[number], shadows_.kept);
    while (facing != 0) {
      const int group = take_lowest_bit(facing);
      add<kDimmed>(light, part.share, tile[group], group);
    }
  }

  // The cosine that a highlight is a power of.
  HWY_INLINE Float alignment(const Hits& hits, const Float3& direction, Float cosine) const {
    const Float with_mirror = dot(hits.mirror_direction, direction);
    if (stage_.rules.highlights == Highlights::kPhong) return with_mirror;
    const Float view_cosine = dot(hits.mirror_direction, hits.normal);
    const Float with_view = 2.0F * view_cosine * cosine - with_mirror;
    return (cosine + view_cosine) / sqrt(max(2.0F + 2.0F * with_view, 1e-12F));
  }

  template <bool kDimmed>
  HWY_INLINE void add(const PlacedLight& light, float share, const Hits& hits, int group) {
    const Mask lit = shadows_.arrived(group);
    if (!any(lit)) return;
    const Float3& direction = shadows_.rays[group].direction;
    Sums& sums = sums_[group];
    const Float cosine = select(lit, dot(hits.normal, direction), 0.0F);
    const Float3 left =
        kDimmed ? shadows_.kept[group] * select(lit, strengths_[group] * share, 0.0F) : Float3{};
    sums.diffuse =
        sums.diffuse + (kDimmed ? splat(light.colour) * left : splat(light.colour)) * cosine;

    Mask shiny = lit & (max_abs(hits.material.specular) > 0.0F);
    if (!any(shiny)) return;
    const Float base = alignment(hits, direction, cosine);
    shiny = shiny & (base > 0.0F);
    if (!any(shiny)) return;
    Float3 colour = splat(light.highlight);
    if (stage_.needs.finishing) colour = select(hits.white_lights, all3(1.0F), colour);
    if (kDimmed)
      colour = colour * (stage_.rules.dims_highlights == Toggle::kOn ? left : all3(share));
    sums.highlight =
        sums.highlight + colour * select(shiny, power(base, hits.material.shininess), 0.0F);
  }

  ShadowRays shadows_;
  Tile<Sums> sums_;
  Tile<Float> strengths_;
  const Stage& stage_;
  Layers& layers_;
  const Dice& dice_;
  SkyLight sky_;
  std::vector<PlacedLight> lights_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
