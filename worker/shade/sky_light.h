#pragma once

#include <vector>

#include "worker/shade/dice.h"
#include "worker/shade/layers.h"
#include "worker/shade/shadow_rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Ambient occlusion. One for each thread.
class SkyLight {
 public:
  SkyLight(const Stage& stage, Layers& layers, const Dice& dice, ShadowRays& shadows)
      : stage_(stage), layers_(layers), dice_(dice), shadows_(shadows) {}

  // Dims the hits' ambient terms, or calls receive(group, light) with what the sky gives them.
  template <class Receive>
  void gather(Tile<Hits>& tile, GroupSet groups, Purpose purpose, RayCounts& counts,
              const Receive& receive) {
    const Occlusion& occlusion = stage_.rules.occlusion;
    const auto reach =
        static_cast<float>(std::min<double>(occlusion.reach * stage_.space.scale, kNoLimit));
    Tile<Float3> open;
    Tile<int> owners;
    int filled = 0;
    GroupSet tested = 0;
    Fans fans;
    const auto trace = [&]() MPITRACE_INLINE_LAMBDA {
      if (tested != 0 && occlusion.rays >= kFewestForAFan) {
        layers_.find_shadows(shadows_.rays, tested, fans, shadows_.kept);
      } else if (tested != 0) {
        layers_.find_shadows(shadows_.rays, tested, no_grid_, shadows_.kept);
      }
      tested = fans.starts = 0;
      for (int slot = 0; slot < filled; ++slot) {
        Float3& sum = open[owners[slot]];
        sum = select(shadows_.arrived(slot), sum + shadows_.kept[slot], sum);
      }
      filled = 0;
    };
    throws_.resize(occlusion.rays);
    for (int ray = 0; ray < occlusion.rays; ++ray)
      throws_[ray] = dice_.roll(purpose, ray, occlusion.rays);
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      const Hits& hits = tile[group];
      const Float answer =
          sky_dims_ambient() ? max_abs(hits.material.ambient) : hits.material.diffuse;
      open[group] = all3(0.0F);
      for (const Dice::Throw& thrown : throws_) {
        // From the foot of a ball, its points lie with the density of the cosine.
        const Float3 direction =
            unit(hits.normal + on_sphere(dice_.point(thrown, group)) * 0.9999F);
        if (filled == 0 || owners[filled - 1] != group) {
          fans.starts |= GroupSet{1} << filled;
          fans.normals[filled] = hits.normal;
        }
        owners[filled] = group;
        shadows_.kept[filled] = all3(1.0F);
        tested |=
            shadows_.aim(filled, hits, {direction, reach}, hits.lanes & (answer > 0.0F), counts);
        if (++filled == kTileGroups) trace();
      }
    }
    trace();
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Float3 share = open[group] * (1 / static_cast<float>(occlusion.rays));
      if (sky_dims_ambient()) tile[group].material.ambient = tile[group].material.ambient * share;
      receive(group, splat(occlusion.sky) * share);
    }
  }

 private:
  // Fewer rays from one point do not repay a look at its surroundings.
  static constexpr int kFewestForAFan = 4;

  bool sky_dims_ambient() const { return stage_.rules.occlusion.sky == Rgb{}; }

  const Stage& stage_;
  Layers& layers_;
  const Dice& dice_;
  ShadowRays& shadows_;
  const SightGrid no_grid_;
  std::vector<Dice::Throw> throws_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
