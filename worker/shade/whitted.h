#pragma once

#include <memory>
#include <vector>

#include "worker/shade/atmosphere.h"
#include "worker/shade/direct_light.h"
#include "worker/shade/kernel_camera.h"
#include "worker/shade/specular_bounce.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Whitted's recursion, for a tile of rays at a time. Each pixel adds up its tree of rays in the
// same order, mirror branch first, whichever pixels share its tile. One for each thread.
class Whitted {
 public:
  struct Level {
    Tile<Rays> rays;
    Tile<Weights> weights;
    Tile<SurfaceHits> hits;
    Tile<Uint> instances{};
    // Kept only for fog.
    Tile<Float3> origins;
  };

  Whitted(const BuiltScene& built, SceneIntersector& intersector, const Sampler& sampler,
          const KernelCamera& camera)
      : direct_light_(built, intersector, sampler),
        intersector_(intersector),
        built_(built),
        camera_(camera) {}

  // For the caller to fill, and to find the hits of. shade() describes those, in the groups with
  // any.
  Level& eye_level() { return level(0); }

  // After shade(), in a picture with alpha: the share of the background behind each eye ray's
  // surfaces, which is left out of its colour.
  Float background_share(int group) const { return background_share_[group]; }

  // Adds each eye ray's colour to `colours`.
  void shade(GroupSet groups, SampleDimension dimension, Tile<Float3>& colours, RayCounts& counts) {
    for (GroupSet left = groups; left != 0;)
      level(0).weights[take_lowest_bit(left)] = {all3(1.0F), 1.0F};
    colours_ = colours.data();
    shade_level({0, 0, dimension}, groups, counts);
  }

 private:
  // Glass doubles the rays at each level. From this one on, rays too faint to see are dropped.
  static constexpr int kFirstPrunedLevel = 8;
  static constexpr float kFaintWeight = 0x1p-12F;

  // Where in their trees a tile's rays are.
  struct Branch {
    int level;
    int transmissions;
    SampleDimension dimension;
  };

  struct Sending {
    GroupSet reflecting = 0;
    GroupSet transmitting = 0;
  };

  Level& level(std::size_t number) {
    if (number == levels_.size()) levels_.push_back(std::make_unique<Level>());
    return *levels_[number];
  }

  bool has_fog() const { return built_.params.fog.kind != Fog::Kind::kNone; }

  void trace_level(const Branch& branch, GroupSet groups, RayCounts& counts) {
    if (groups == 0) return;
    Level& here = level(branch.level);
    for (GroupSet left = has_fog() ? groups : 0; left != 0;) {
      const int group = take_lowest_bit(left);
      here.origins[group] = here.rays[group].origin;
    }
    intersector_.find_closest(here.rays, groups, no_buffer_, here.instances);
    shade_level(branch, groups, counts);
  }

  void shade_level(const Branch& branch, GroupSet groups, RayCounts& counts) {
    const RenderParams& params = built_.params;
    Level& here = level(branch.level);
    groups = find_surfaces(branch, groups, counts);
    if (has_fog()) add_fog(branch.level, groups);
    direct_light_.gather(here.hits, groups, branch.dimension.child(0), counts);
    const Sending sending = add_surface_colours(here, groups);
    const GroupSet mirrored = sending.reflecting | sending.transmitting;
    if (mirrored == 0) return;

    const int deeper = branch.level + 1;
    if (deeper >= params.depth) {
      if (params.background_beyond_depth == Toggle::kOn) add_background_for_unsent(here, mirrored);
      return;
    }
    Level& next = level(deeper);
    const SpecularBounce bounce{params.glass, deeper < kFirstPrunedLevel ? 0 : kFaintWeight,
                                built_.features.extended_shading};
    const auto send = [&](GroupSet from, std::uint64_t& sent_rays,
                          const auto& make) MPITRACE_INLINE_LAMBDA {
      GroupSet sent = 0;
      while (from != 0) {
        const int group = take_lowest_bit(from);
        next.weights[group] = here.weights[group];
        next.rays[group] = make(here.rays[group], here.hits[group], next.weights[group]);
        sent_rays += count(next.rays[group].active());
        sent |= GroupSet{any(next.rays[group].active())} << group;
      }
      return sent;
    };
    trace_level({deeper, branch.transmissions, branch.dimension.child(1)},
                send(mirrored, counts.reflect,
                     [&](auto&... from) MPITRACE_INLINE_LAMBDA { return bounce.reflect(from...); }),
                counts);
    trace_level({deeper, branch.transmissions + 1, branch.dimension.child(2)},
                send(sending.transmitting, counts.refract,
                     [&](auto&... from) MPITRACE_INLINE_LAMBDA { return bounce.refract(from...); }),
                counts);
  }

  HWY_INLINE void add(int group, Mask lanes, const Float3& colour) {
    colours_[group] = select(lanes, colours_[group] + colour, colours_[group]);
  }

  HWY_INLINE Float3 background(const Rays& rays) const {
    const Background& background = built_.params.background;
    return background.kind == Background::Kind::kPlain ? splat(background.colour)
                                                       : background_of(built_, rays);
  }

  // Rays that met nothing get the background. Returns the groups in which any met something.
  GroupSet find_surfaces(const Branch& branch, GroupSet groups, RayCounts& counts) {
    Level& here = level(branch.level);
    const bool shows_background =
        branch.level > branch.transmissions || !built_.params.channels.has(Aov::kAlpha);
    const bool hides_translucent = branch.transmissions >= built_.params.max_translucent_surfaces;
    GroupSet hit = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Rays& rays = here.rays[group];
      const Mask missed = equal(rays.hit, kNoRef);
      if (shows_background && any(missed & rays.active()))
        add(group, missed & rays.active(), background(rays) * here.weights[group].colour);
      if (!shows_background) note_background_share(branch.level, group, missed & rays.active());
      if (!any(~missed)) continue;
      if (built_.features.extended_shading) {
        describe_extended_hits(built_, rays, here.instances[group], ~missed, hides_translucent,
                               here.hits[group]);
      } else {
        describe_hits(built_, rays, ~missed, here.hits[group]);
      }
      if (branch.level == 0) counts.eye_hits += count(~missed);
      hit |= GroupSet{1} << group;
    }
    return hit;
  }

  void note_background_share(int number, int group, Mask missed) {
    const Float3& weight = level(number).weights[group].colour;
    const Float share = min((weight.x + weight.y + weight.z) / 3.0F, 1.0F);
    background_share_[group] =
        select(missed, share, number == 0 ? Float(0.0F) : background_share_[group]);
  }

  void add_fog(int number, GroupSet groups) {
    const Fog& fog = built_.params.fog;
    Level& here = level(number);
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Rays& rays = here.rays[group];
      const SurfaceHits& hits = here.hits[group];
      const Float3 point = rays.at(rays.t_max);
      Float distance = camera_.depth_of(point);
      if (number > 0) {
        distance = dot(point - here.origins[group], rays.direction) *
                   static_cast<float>(1 / built_.space.scale);
      } else if (fog.planar == Toggle::kOff) {
        distance = distance / camera_.cosine_of(rays.direction);
      }
      const Mask fogged =
          hits.lanes &
          (extended_materials_of(built_, hits.material_number, hits.lanes).field(kOpacityField).w >
           0.0F);
      const Float kept = select(fogged, fog_transmittance(fog, distance), 1.0F);
      add(group, fogged, splat(fog.colour) * here.weights[group].colour * (1.0F - kept));
      here.weights[group].colour = here.weights[group].colour * kept;
    }
  }

  Sending add_surface_colours(const Level& here, GroupSet groups) {
    Sending sending;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const SurfaceHits& hits = here.hits[group];
      add(group, hits.lanes, direct_light_.colour(hits, group) * here.weights[group].colour);
      sending.reflecting |= GroupSet{any(hits.material.reflect > 0.0F)} << group;
      sending.transmitting |= GroupSet{any(hits.material.transmit > 0.0F)} << group;
    }
    return sending;
  }

  void add_background_for_unsent(const Level& here, GroupSet groups) {
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const SurfaceHits& hits = here.hits[group];
      const Float3 colour = background(here.rays[group]) * here.weights[group].colour;
      add(group, hits.lanes & (hits.material.reflect > 0.0F), colour);
      add(group, hits.lanes & (hits.material.transmit > 0.0F), colour);
    }
  }

  DirectLight direct_light_;
  Tile<Float> background_share_{};
  Float3* colours_ = nullptr;
  SceneIntersector& intersector_;
  const ItemBuffer no_buffer_;
  const BuiltScene& built_;
  const KernelCamera& camera_;
  std::vector<std::unique_ptr<Level>> levels_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
