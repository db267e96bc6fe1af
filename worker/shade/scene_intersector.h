#pragma once

#include <memory>

#include "worker/kernel/instance_stream.h"
#include "worker/kernel/instance_traversal.h"
#include "worker/shade/instanced_hits.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Intersects rays with all of a built scene: its opaque shapes, transparent shapes and instances.
// Each thread has its own.
class SceneIntersector {
 public:
  // `accelerator` must cover `built.opaque.shapes`.
  SceneIntersector(const SceneInView& built, Accelerator& accelerator)
      : built_(built), accelerator_(accelerator) {}

  // Must be called after each SceneInView::set_view().
  void start_view() {
    if (!extra_ && (!built_.transparent.empty() || !built_.opaque.top_levels.empty()))
      extra_ = std::make_unique<TransparentAndInstanced>(built_);
  }

  // Finds each ray's closest hit. In a scene with instances, `instances` gets each hit's instance
  // or kNoInstance. A ray that passes holes in alpha masks and then hits a transparent shape has
  // its origin moved to the last of those holes.
  void find_closest(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& buffer,
                    Tile<Uint>& instances) {
    accelerator_.find_closest(tile, groups, buffer);
    if (!extra_) return;
    if (!built_.features.alpha_masks) {
      find_closest_transparent(tile, groups, instances);
    } else {
      for (GroupSet left = groups; left != 0;) instances[take_lowest_bit(left)] = kNoInstance;
    }
    trace_instances<Query::kClosestHit>(built_.opaque, tile, groups, instances);
    // This comes last, since it moves the rays' origins.
    if (built_.features.alpha_masks) find_uncut_transparent(tile, groups, instances);
  }

  // Makes the occluded rays inactive. With Features::transparent_shadows, it also multiplies
  // `transmittance` by the fraction of light that passes along each of the other rays.
  void find_shadows(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& buffer,
                    Tile<Float3>& transmittance) {
    accelerator_.find_any(tile, groups, buffer);
    if (extra_) find_extra_shadows(tile, groups, nullptr, transmittance);
  }

  void find_shadows(Tile<Rays>& tile, GroupSet groups, const Fans& fans,
                    Tile<Float3>& transmittance) {
    accelerator_.find_any_in_fans(tile, groups, fans);
    if (extra_) find_extra_shadows(tile, groups, &fans, transmittance);
  }

 private:
  // march() follows a ray through at most this many transparent surfaces.
  static constexpr int kMaxHits = 4096;

  // The traversal state that only a scene with transparent shapes or instances needs.
  struct TransparentAndInstanced {
    explicit TransparentAndInstanced(const SceneInView& built)
        : filter(built.features.transparent_shadows ? &built.extended_materials[kShadowField]
                                                    : nullptr),
          traversal(built.transparent.shapes, built.max_bvh_depth(), &filter),
          instanced(built.instanced, traversal, filter) {}

    ShadowFilter filter;
    Traversal traversal;
    InstanceTraversal instanced;
    // This is made when ambient occlusion first needs it.
    std::unique_ptr<InstanceStream> instance_stream;
    Tile<Rays> probes{};
    Tile<Uint> instances{};
  };

  template <Query kQuery>
  void trace_instances(const GeometrySet& set, Tile<Rays>& tile, GroupSet groups,
                       Tile<Uint>& instances) {
    for (const Bvh* top_level : set.top_levels)
      extra_->instanced.run<kQuery>(*top_level, tile, groups, instances);
  }

  void find_occlusion_by_instances(Tile<Rays>& tile, GroupSet groups, const Fans& fans) {
    std::unique_ptr<InstanceStream>& stream = extra_->instance_stream;
    const auto& [bricks, meshes] = built_.top_levels[kOpaque];
    if (!stream)
      stream = std::make_unique<InstanceStream>(built_.instanced, extra_->traversal,
                                                std::max(bricks.depth, meshes.depth));
    stream->run_in_own_instances(tile, groups, fans);
    for (const Bvh* top_level : built_.opaque.top_levels)
      stream->run(*top_level, tile, groups, fans);
  }

  // `fans` may be null.
  void find_extra_shadows(Tile<Rays>& tile, GroupSet groups, const Fans* fans,
                          Tile<Float3>& transmittance) {
    if (kHasStream && fans != nullptr && !built_.opaque.top_levels.empty()) {
      find_occlusion_by_instances(tile, groups, *fans);
    } else {
      trace_instances<Query::kAnyHit>(built_.opaque, tile, groups, extra_->instances);
    }
    if (!built_.features.transparent_shadows) return;
    groups = with_active_rays(tile, groups);
    if (built_.features.patterned_shadows)
      return attenuate_by_patterns(tile, groups, transmittance);
    extra_->filter.clear(groups);
    extra_->traversal.set_geometry(built_.transparent.shapes);
    fans != nullptr ? extra_->traversal.trace_scattered<Query::kEveryHit>(tile, groups, fans)
                    : extra_->traversal.trace<Query::kEveryHit>(tile, groups);
    trace_instances<Query::kEveryHit>(built_.transparent, tile, groups, extra_->instances);
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      transmittance[group] = transmittance[group] * passing(extra_->filter.optical_depth(group));
    }
  }

  HWY_INLINE static Float3 passing(const Float3& optical_depth) {
    const auto of = [](Float depth) MPITRACE_INLINE_LAMBDA {
      return select(depth < kMaxOpticalDepth, exp2(-depth), 0.0F);
    };
    return {of(optical_depth.x), of(optical_depth.y), of(optical_depth.z)};
  }

  void find_closest_transparent(Tile<Rays>& tile, GroupSet groups, Tile<Uint>& instances) {
    extra_->traversal.set_geometry(built_.transparent.shapes);
    extra_->traversal.trace<Query::kClosestHit>(tile, groups);
    for (GroupSet left = groups; left != 0;) instances[take_lowest_bit(left)] = kNoInstance;
    trace_instances<Query::kClosestHit>(built_.transparent, tile, groups, instances);
  }

  // What rays meet at one step through the transparent shapes.
  struct Layer {
    Mask hit;
    // In these of the lanes, an alpha mask has a hole.
    Mask cut;
    const Continuation& continuation;
    const AnyRecords& extended;
  };

  // Follows each ray from one transparent surface to the next. At each, on_hit(group, probe rays,
  // Layer) returns the lanes that are to continue.
  template <class OnHit>
  void march(const Tile<Rays>& tile, GroupSet groups, const OnHit& on_hit) {
    Tile<Rays>& probes = extra_->probes;
    Tile<Float> t_maxes;
    groups = with_active_rays(tile, groups);
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      probes[group] = tile[group];
      probes[group].hit = kNoRef;
      t_maxes[group] = tile[group].t_max;
    }
    for (int step = 0; step < kMaxHits && groups != 0; ++step) {
      find_closest_transparent(probes, groups, extra_->instances);
      for (GroupSet left = std::exchange(groups, 0); left != 0;) {
        const int group = take_lowest_bit(left);
        Rays& probe = probes[group];
        const Mask hit = ~equal(probe.hit, kNoRef);
        if (!any(hit)) continue;
        const Continuation continuation =
            describe_continuation(built_, probe, extra_->instances[group], hit);
        const AnyRecords extended = extended_materials_of(built_, continuation.material, hit);
        const Mask cut =
            hit & has_alpha_mode(extended, AlphaMode::kMask) & equal(continuation.alpha, 0.0F);
        const Mask continuing = on_hit(group, probe, Layer{hit, cut, continuation, extended});
        t_maxes[group] = select(continuing, t_maxes[group] - probe.t_max, kInactive);
        probe = {continuation.start, probe.direction, t_maxes[group], continuation.skip, kNoRef};
        groups |= GroupSet{any(probe.active())} << group;
      }
    }
  }

  void find_uncut_transparent(Tile<Rays>& tile, GroupSet groups, Tile<Uint>& instances) {
    march(tile, groups, [&](int group, const Rays& probe, const Layer& layer) {
      const Mask visible = and_not(layer.hit, layer.cut);
      Rays& rays = tile[group];
      rays.origin = select(visible, probe.origin, rays.origin);
      rays.t_max = select(visible, probe.t_max, rays.t_max);
      rays.hit = select(visible, probe.hit, rays.hit);
      instances[group] = select(visible, extra_->instances[group], instances[group]);
      return layer.cut;
    });
  }

  // Each surface must be described in full, to find its patterns' values.
  void attenuate_by_patterns(Tile<Rays>& tile, GroupSet groups, Tile<Float3>& transmittance) {
    extra_->traversal.set_traces_shadows(true);
    march(tile, groups, [&](int group, const Rays&, const Layer& layer) {
      const Continuation& at = layer.continuation;
      const Float3 share =
          passing(layer.extended.field(kShadowField).xyz) * (at.transmission * at.alpha) +
          all3(1.0F - at.alpha);
      transmittance[group] =
          select(and_not(layer.hit, layer.cut), transmittance[group] * share, transmittance[group]);
      const Mask stopped = layer.hit & (max_abs(transmittance[group]) < exp2(-ShadowFilter::kDark));
      tile[group].t_max = select(stopped, kInactive, tile[group].t_max);
      return and_not(layer.hit, stopped);
    });
    extra_->traversal.set_traces_shadows(false);
  }

  const SceneInView& built_;
  Accelerator& accelerator_;
  std::unique_ptr<TransparentAndInstanced> extra_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
