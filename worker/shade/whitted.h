#pragma once

#include <memory>
#include <vector>

#include "worker/shade/atmosphere.h"
#include "worker/shade/direct_light.h"
#include "worker/shade/kernel_camera.h"
#include "worker/shade/ray_cones.h"
#include "worker/shade/specular_bounce.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Whitted's recursive ray tracing (1980), for a tile of rays at a time. Each pixel sums its ray
// tree in the same order, reflection first, whichever pixels share its tile. Each thread has its
// own.
class Whitted {
 public:
  // A tile's rays at one depth of the ray tree.
  struct Level {
    Tile<Rays> rays;
    Tile<Weights> weights;
    Tile<SurfaceHits> hits;
    Tile<Uint> instances{};
    // The origins are saved only for distance_to_hit(), since SceneIntersector::find_closest() may
    // move them.
    Tile<Float3> origins;
    // These distances from the eye to the hits are kept only for projected textures.
    Tile<Float> path_lengths;
    // These are kept only with Features::ray_cones, and the curvatures only where rays bounce.
    Tile<RayCone> cones;
    Tile<Float2> curvatures;
    // With Features::model_terms, these count the bounces so far that use up the depth.
    Tile<Float> bounces;
  };

  Whitted(const SceneInView& built, SceneIntersector& intersector, const Sampler& sampler,
          const KernelCamera& camera)
      : direct_light_(built, intersector, sampler),
        intersector_(intersector),
        built_(built),
        camera_(camera) {}

  void start_view(const View& view) { direct_light_.start_view(view); }

  // The caller fills in this level's rays and finds their closest hits. shade() then fills in
  // `hits` for the groups that hit anything.
  Level& eye_level() { return level(0); }

  // Returns the fraction of the background that shows through the surfaces along each eye ray, and
  // is left out of its colour. It is valid after shade(), in a picture with alpha.
  Float background_fraction(int group) const { return background_fraction_[group]; }

  // Adds each eye ray's colour to `colours`.
  void shade(GroupSet groups, SampleDimension dimension, Tile<Float3>& colours, RayCounts& counts) {
    for (GroupSet left = groups; left != 0;)
      level(0).weights[take_lowest_bit(left)] = {all3(1.0F), 1.0F};
    colours_ = colours.data();
    shade_level({0, 0, dimension}, groups, counts);
  }

 private:
  // Glass doubles the rays at each level. From this level on, rays too faint to see are dropped.
  static constexpr int kFirstPrunedLevel = 8;
  static constexpr float kMinWeight = 0x1p-12F;
  // This many sheer surfaces do not use up the depth, or layers of leaves or hair would go black.
  static constexpr int kMaxLayersBeyondDepth = 64;

  // The position of a tile's rays in their ray trees.
  struct Branch {
    int level;
    int transmissions;
    // Its child 0 is for direct light, 1 for the reflected rays, and 2 for the refracted rays.
    SampleDimension dimension;
    bool is_refracted = false;

    bool was_ever_reflected() const { return level > transmissions; }
  };

  // The groups that have any reflecting surface, and those that have any transmitting surface.
  struct SpecularGroups {
    GroupSet reflecting = 0;
    GroupSet transmitting = 0;
  };

  Level& level(std::size_t number) {
    if (number == levels_.size()) levels_.push_back(std::make_unique<Level>());
    return *levels_[number];
  }

  bool has_fog() const { return built_.params.fog.kind != Fog::Kind::kNone; }
  bool needs_path_lengths() const { return !built_.projected_textures.empty(); }

  // Returns the length of each ray up to its hit, in the scene's units.
  HWY_INLINE Float distance_to_hit(int number, int group) {
    const Level& here = level(number);
    const Rays& rays = here.rays[group];
    const Float3 point = rays.at(rays.t_max);
    if (number == 0) return camera_.depth_of(point) / camera_.cosine_to_axis(rays.direction);
    return dot(point - here.origins[group], rays.direction) *
           static_cast<float>(1 / built_.space.scale);
  }

  void trace_level(const Branch& branch, GroupSet groups, RayCounts& counts) {
    if (groups == 0) return;
    Level& here = level(branch.level);
    for (GroupSet left = has_fog() || needs_path_lengths() || built_.features.ray_cones ? groups
                                                                                        : 0;
         left != 0;) {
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
    const SpecularGroups specular = add_surface_colours(here, groups);
    const GroupSet bouncing = specular.reflecting | specular.transmitting;
    if (bouncing == 0) return;

    const int deeper = branch.level + 1;
    if (deeper >= params.depth && params.background_beyond_depth == Toggle::kOn)
      add_background_beyond_depth(here, bouncing);
    if (deeper >= params.depth + (built_.features.model_terms ? kMaxLayersBeyondDepth : 0)) return;
    if (built_.features.model_terms) stop_rays_at_depth(branch, bouncing);
    if (built_.features.ray_cones) record_curvatures(here, bouncing);
    Level& next = level(deeper);
    const SpecularBounce bounce{params.glass, deeper < kFirstPrunedLevel ? 0 : kMinWeight,
                                built_.features.extended_shading};
    const auto spawn = [&](GroupSet from, std::uint64_t& ray_count,
                           const auto& make) MPITRACE_INLINE_LAMBDA {
      GroupSet spawned = 0;
      while (from != 0) {
        const int group = take_lowest_bit(from);
        next.weights[group] = here.weights[group];
        next.rays[group] = make(here.rays[group], here.hits[group], next.weights[group]);
        ray_count += count(next.rays[group].active());
        spawned |= GroupSet{any(next.rays[group].active())} << group;
      }
      return spawned;
    };
    // Glass may reflect even if its `reflect` is 0, so every bouncing group is tried.
    trace_level(
        {deeper, branch.transmissions, branch.dimension.child(1)},
        spawn(bouncing, counts.reflect,
              [&](auto&... from) MPITRACE_INLINE_LAMBDA { return bounce.reflect(from...); }),
        counts);
    trace_level(
        {deeper, branch.transmissions + 1, branch.dimension.child(2), true},
        spawn(specular.transmitting, counts.refract,
              [&](auto&... from) MPITRACE_INLINE_LAMBDA { return bounce.refract(from...); }),
        counts);
  }

  HWY_INLINE static Mask is_sheer(const SurfaceHits& hits) {
    return hits.sheer & equal(hits.material.ior, 1.0F);
  }

  // Where the depth is used up, this leaves only the rays that pass sheer surfaces.
  void stop_rays_at_depth(const Branch& branch, GroupSet groups) {
    Level& here = level(branch.level);
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      Float bounces = 0.0F;
      if (branch.level > 0) {
        const Level& parent = level(branch.level - 1);
        const Mask passed = branch.is_refracted ? is_sheer(parent.hits[group]) : no_lanes();
        bounces = parent.bounces[group] + select(passed, 0.0F, 1.0F);
      }
      here.bounces[group] = bounces;
      const Mask has_depth = bounces < static_cast<float>(built_.params.depth - 1);
      MaterialLanes& material = here.hits[group].material;
      material.reflect = select(has_depth, material.reflect, 0.0F);
      material.transmit = select(has_depth | is_sheer(here.hits[group]), material.transmit, 0.0F);
    }
  }

  HWY_INLINE void add(int group, Mask lanes, const Float3& colour) {
    colours_[group] = select(lanes, colours_[group] + colour, colours_[group]);
  }

  HWY_INLINE Float3 background(const Rays& rays, bool was_reflected = false) const {
    const RenderParams& params = built_.params;
    const Background& background =
        was_reflected && params.surroundings.kind != Background::Kind::kPlain ? params.surroundings
                                                                              : params.background;
    return background.kind == Background::Kind::kPlain ? splat(background.colour)
                                                       : background_of(built_, background, rays);
  }

  // Shades the misses with the background, and describes the hits. Returns the groups with any hit.
  GroupSet find_surfaces(const Branch& branch, GroupSet groups, RayCounts& counts) {
    Level& here = level(branch.level);
    // With alpha, a ray that has never been reflected sees no background, and lowers alpha instead.
    const bool shows_background =
        branch.was_ever_reflected() || !built_.params.channels.has(Aov::kAlpha);
    const bool hides_translucent = branch.transmissions >= built_.params.max_translucent_surfaces;
    GroupSet hit = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Rays& rays = here.rays[group];
      const Mask missed = equal(rays.hit, kNoRef);
      if (shows_background && any(missed & rays.active()))
        add(group, missed & rays.active(),
            background(rays, branch.was_ever_reflected()) * here.weights[group].colour);
      if (!shows_background)
        record_background_fraction(branch.level, group, missed & rays.active());
      if (!any(~missed)) continue;
      if (built_.features.extended_shading) {
        if (needs_path_lengths()) record_path_length(branch.level, group);
        const Float cone_width = built_.features.ray_cones ? record_cone(branch, group) : 0.0F;
        describe_extended_hits(built_, rays, here.instances[group], ~missed, hides_translucent,
                               here.path_lengths[group], cone_width, here.hits[group]);
      } else {
        describe_hits(built_, rays, ~missed, here.hits[group]);
      }
      if (branch.level == 0) counts.eye_hits += count(~missed);
      hit |= GroupSet{1} << group;
    }
    return hit;
  }

  void record_path_length(int number, int group) {
    const Float before = number == 0 ? Float(0.0F) : level(number - 1).path_lengths[group];
    level(number).path_lengths[group] = before + distance_to_hit(number, group);
  }

  // Returns the cone's width at the hits.
  Float record_cone(const Branch& branch, int group) {
    RayCone& cone = level(branch.level).cones[group];
    if (branch.level == 0) {
      // Samples share a pixel among them, down to an eighth of its width.
      const float share = 1 / std::sqrt(static_cast<float>(std::min(built_.params.samples(), 64)));
      const Rays& rays = level(0).rays[group];
      const auto [width, spread] = camera_.pixel_cone(rays.direction, rays.at(rays.t_max));
      cone = {{width * share, width * share}, {spread * share, spread * share}};
      return width * share;
    }
    const Level& parent = level(branch.level - 1);
    const SurfaceHits& hits = parent.hits[group];
    const Float cosine = abs(dot(hits.normal, parent.rays[group].direction));
    cone = branch.is_refracted
               ? parent.cones[group].refracted(parent.curvatures[group], cosine, hits.index_ratio())
               : parent.cones[group].reflected(parent.curvatures[group], cosine);
    cone = cone.advanced(distance_to_hit(branch.level, group) *
                         static_cast<float>(built_.space.scale));
    return cone.width();
  }

  // This cannot wait for the next hits, since those may replace a packed file's.
  void record_curvatures(Level& here, GroupSet groups) const {
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const MaterialLanes& material = here.hits[group].material;
      const Mask turns =
          here.hits[group].lanes & ((material.reflect > 0.0F) |
                                    and_not(material.transmit > 0.0F, equal(material.ior, 1.0F)));
      if (any(turns))
        here.curvatures[group] = curvatures_at(built_, here.rays[group], here.instances[group],
                                               turns, here.cones[group].width());
    }
  }

  void record_background_fraction(int number, int group, Mask missed) {
    const Float3& weight = level(number).weights[group].colour;
    const Float mean_weight = min((weight.x + weight.y + weight.z) / 3.0F, 1.0F);
    background_fraction_[group] =
        select(missed, mean_weight, number == 0 ? Float(0.0F) : background_fraction_[group]);
  }

  void add_fog(int number, GroupSet groups) {
    const Fog& fog = built_.params.fog;
    Level& here = level(number);
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Rays& rays = here.rays[group];
      const SurfaceHits& hits = here.hits[group];
      const Float distance = number == 0 && fog.planar == Toggle::kOn
                                 ? camera_.depth_of(rays.at(rays.t_max))
                                 : distance_to_hit(number, group);
      const Mask fogged =
          hits.lanes &
          (extended_materials_of(built_, hits.material_number, hits.lanes).field(kOpacityField).w >
           0.0F);
      const Float transmittance = select(fogged, fog_transmittance(fog, distance), 1.0F);
      add(group, fogged, splat(fog.colour) * here.weights[group].colour * (1.0F - transmittance));
      here.weights[group].colour = here.weights[group].colour * transmittance;
    }
  }

  SpecularGroups add_surface_colours(const Level& here, GroupSet groups) {
    SpecularGroups specular;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const SurfaceHits& hits = here.hits[group];
      add(group, hits.lanes, direct_light_.colour(hits, group) * here.weights[group].colour);
      specular.reflecting |= GroupSet{any(hits.material.reflect > 0.0F)} << group;
      specular.transmitting |= GroupSet{any(hits.material.transmit > 0.0F)} << group;
    }
    return specular;
  }

  void add_background_beyond_depth(const Level& here, GroupSet groups) {
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const SurfaceHits& hits = here.hits[group];
      const Float3 colour = background(here.rays[group]) * here.weights[group].colour;
      add(group, hits.lanes & (hits.material.reflect > 0.0F), colour);
      add(group, hits.lanes & (hits.material.transmit > 0.0F), colour);
    }
  }

  DirectLight direct_light_;
  Tile<Float> background_fraction_{};
  Float3* colours_ = nullptr;
  SceneIntersector& intersector_;
  const ItemBuffer no_buffer_;
  const SceneInView& built_;
  const KernelCamera& camera_;
  std::vector<std::unique_ptr<Level>> levels_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
