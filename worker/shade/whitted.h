#pragma once

#include <memory>
#include <vector>

#include "worker/shade/direct_light.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Whitted's recursion, for a tile of rays at a time. Each pixel adds up its tree of rays in the
// same order, mirror branch first, whichever pixels share its tile. One for each thread.
class Whitted {
 public:
  Whitted(const Stage& stage, RayFinder& finder)
      : direct_light_(stage, finder), finder_(finder), stage_(stage) {}

  // For the caller to fill, and to find the hits of.
  Tile<Rays>& eye_rays() { return level(0).rays; }

  // Adds each eye ray's colour to `colours`.
  void shade(GroupSet groups, Tile<Float3>& colours, RayCounts& counts) {
    for (GroupSet left = groups; left != 0;) level(0).weights[take_lowest_bit(left)] = 1.0F;
    colours_ = colours.data();
    shade_level(0, groups, counts);
  }

 private:
  // Glass doubles the rays at each level. From this one on, rays too faint to see are dropped.
  static constexpr int kFirstPrunedLevel = 8;
  static constexpr float kFaintWeight = 0x1p-12F;

  struct Level {
    Tile<Rays> rays;
    // Each ray's share in its pixel.
    Tile<Float> weights;
    Tile<Hits> hits;
  };

  struct Onward {
    GroupSet reflecting = 0;
    GroupSet transmitting = 0;
  };

  Level& level(std::size_t number) {
    if (number == levels_.size()) levels_.push_back(std::make_unique<Level>());
    return *levels_[number];
  }

  void trace_level(int number, GroupSet groups, RayCounts& counts) {
    if (groups == 0) return;
    finder_.find_nearest(level(number).rays, groups, no_grid_);
    shade_level(number, groups, counts);
  }

  void shade_level(int number, GroupSet groups, RayCounts& counts) {
    Level& here = level(number);
    std::uint64_t hit_count = 0;
    groups = find_surfaces(here, groups, hit_count);
    if (number == 0) counts.eye_hits += hit_count;

    direct_light_.gather(here.hits, groups, counts);
    const Onward onward = add_surface_colours(here, groups);
    if (number + 1 >= stage_.rules.depth || (onward.reflecting | onward.transmitting) == 0) return;

    Level& next = level(number + 1);
    const float faint = number + 1 < kFirstPrunedLevel ? 0 : kFaintWeight;
    const GroupSet mirrored = onward.reflecting | onward.transmitting;
    trace_level(number + 1, reflect(here, mirrored, faint, next, counts), counts);
    trace_level(number + 1, refract(here, onward.transmitting, faint, next, counts), counts);
  }

  // Rays that met nothing get the background. Returns the groups in which any met something.
  GroupSet find_surfaces(Level& here, GroupSet groups, std::uint64_t& hit_count) {
    GroupSet met = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Rays& rays = here.rays[group];
      const Mask missed = equal(rays.hit, kNothing);
      const Float share = select(missed & rays.live(), here.weights[group], 0.0F);
      colours_[group] = colours_[group] + splat(stage_.rules.background) * share;
      if (!any(~missed)) continue;
      describe_hits(stage_, rays, ~missed, here.hits[group]);
      hit_count += count(~missed);
      met |= GroupSet{1} << group;
    }
    return met;
  }

  Onward add_surface_colours(const Level& here, GroupSet groups) {
    Onward onward;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Hits& hits = here.hits[group];
      const Float3 added = direct_light_.colour(hits, group) * here.weights[group];
      colours_[group] = select(hits.lanes, colours_[group] + added, colours_[group]);
      onward.reflecting |= GroupSet{any(hits.material.reflect > 0.0F)} << group;
      onward.transmitting |= GroupSet{any(hits.material.transmit > 0.0F)} << group;
    }
    return onward;
  }

  // Snell's law. `cosine_squared` is that of the refracted ray, and negative if there is none.
  struct Bend {
    Float ratio;
    Float incoming_cosine;
    Float cosine_squared;

    HWY_INLINE Bend(const Rays& rays, const Hits& hits)
        : ratio(select(hits.from_outside, 1.0F / hits.material.ior, hits.material.ior)),
          incoming_cosine(-dot(hits.normal, rays.direction)),
          cosine_squared((1.0F - ratio * ratio) +
                         ratio * ratio * (incoming_cosine * incoming_cosine)) {}
  };

  GroupSet reflect(const Level& here, GroupSet groups, float faint, Level& next,
                   RayCounts& counts) const {
    const GlassRule rule = stage_.rules.glass;
    GroupSet sent = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Hits& hits = here.hits[group];
      const Mask glass = hits.material.transmit > 0.0F;
      Float share = hits.material.reflect;
      if (rule == GlassRule::kReflectsTrapped && any(glass)) {
        const Mask trapped = Bend(here.rays[group], hits).cosine_squared < 0.0F;
        share = share + select(trapped, hits.material.transmit, 0.0F);
      }
      const Float weight = next.weights[group] = here.weights[group] * share;
      const Mask reflects =
          rule == GlassRule::kAlwaysReflects ? glass | (share > 0.0F) : share > 0.0F;
      const Mask lanes = hits.lanes & reflects & (weight >= faint);
      next.rays[group] = {hits.front, renormalized(hits.mirror_direction),
                          select(lanes, kNoLimit, kRetired), hits.front_skip, kNothing};
      counts.reflect += count(lanes);
      sent |= GroupSet{any(lanes)} << group;
    }
    return sent;
  }

  static GroupSet refract(const Level& here, GroupSet groups, float faint, Level& next,
                          RayCounts& counts) {
    GroupSet sent = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Hits& hits = here.hits[group];
      const Bend bend(here.rays[group], hits);
      const Float turn = bend.ratio * bend.incoming_cosine - sqrt(abs(bend.cosine_squared));
      const Float3 direction = here.rays[group].direction * bend.ratio + hits.normal * turn;
      const Float weight = next.weights[group] = here.weights[group] * hits.material.transmit;
      const Mask lanes = hits.lanes & (hits.material.transmit > 0.0F) &
                         (bend.cosine_squared >= 0.0F) & (weight >= faint);
      next.rays[group] = {hits.back, unit(direction), select(lanes, kNoLimit, kRetired),
                          hits.back_skip, kNothing};
      counts.refract += count(lanes);
      sent |= GroupSet{any(lanes)} << group;
    }
    return sent;
  }

  DirectLight direct_light_;
  Float3* colours_ = nullptr;
  RayFinder& finder_;
  const SightGrid no_grid_;
  const Stage& stage_;
  std::vector<std::unique_ptr<Level>> levels_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
