#pragma once

#include <memory>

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
    if (extra_) extra_->has_only_spheres = are_only_spheres_transparent();
  }

  // Finds each ray's closest hit. In a scene with instances, `instances` gets each hit's instance
  // or kNoInstance. A ray that passes cut-away surfaces and then hits a transparent shape has its
  // origin moved to the last of those surfaces.
  void find_closest(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& buffer,
                    Tile<Uint>& instances) {
    accelerator_.find_closest(tile, groups, buffer);
    if (!extra_) return;
    if (!built_.features.cuts) {
      find_closest_transparent(tile, groups, instances);
    } else {
      for (GroupSet left = groups; left != 0;) instances[take_lowest_bit(left)] = kNoInstance;
    }
    trace_instances<Query::kClosestHit>(built_.opaque, tile, groups, instances);
    // This comes last, since it moves the rays' origins.
    if (built_.features.cuts) find_uncut_transparent(tile, groups, instances);
  }

  // Makes the occluded rays inactive. With Features::transparent_shadows, it also multiplies
  // `transmittance` by the fraction of light that passes along each of the other rays.
  void find_shadows(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& buffer,
                    Tile<Float3>& transmittance) {
    accelerator_.find_any(tile, groups, buffer);
    if (extra_) find_extra_shadows(tile, groups, transmittance);
  }

  void find_shadows(Tile<Rays>& tile, GroupSet groups, const Fans& fans,
                    Tile<Float3>& transmittance) {
    accelerator_.find_any_in_fans(tile, groups, fans);
    if (extra_) find_extra_shadows(tile, groups, transmittance);
  }

 private:
  // march() follows a ray through at most kMaxHits transparent surfaces. A marched shadow ray
  // counts as occluded once its transmittance is under kMinTransmittance.
  static constexpr int kMaxHits = 4096;
  static constexpr float kMinTransmittance = 0x1p-12F;

  // The traversal state that only a scene with transparent shapes or instances needs.
  struct TransparentAndInstanced {
    explicit TransparentAndInstanced(const SceneInView& built)
        : traversal(built.transparent.shapes, built.max_bvh_depth()),
          instanced(built.instanced, traversal) {}

    Traversal traversal;
    InstanceTraversal instanced;
    // This is true if the transparent shapes are just a few unclipped spheres. Both hits on each
    // sphere can then be found at once, without marching.
    bool has_only_spheres = false;
    Tile<Rays> probes{};
    Tile<Uint> instances{};
    const ItemBuffer no_buffer;
  };

  bool are_only_spheres_transparent() const {
    const Geometry& shapes = built_.transparent.shapes;
    const auto is_ordinary_sphere = [&](Ref ref) {
      return (ref & kKindMask) == kSphereKind ||
             ((ref & kKindMask) == kLooseSphereKind &&
              !LooseSphereShape::is_huge(SharedRecord(shapes.loose_records, ref)));
    };
    return built_.clips.empty() && shapes.bvh->nodes.empty() &&
           built_.transparent.top_levels.empty() &&
           std::ranges::all_of(shapes.unbounded, is_ordinary_sphere);
  }

  template <Query kQuery>
  void trace_instances(const GeometrySet& set, Tile<Rays>& tile, GroupSet groups,
                       Tile<Uint>& instances) {
    for (const Bvh* top_level : set.top_levels)
      extra_->instanced.run<kQuery>(*top_level, tile, groups, instances);
  }

  void find_extra_shadows(Tile<Rays>& tile, GroupSet groups, Tile<Float3>& transmittance) {
    trace_instances<Query::kAnyHit>(built_.opaque, tile, groups, extra_->instances);
    if (!built_.features.transparent_shadows) return;
    extra_->has_only_spheres ? attenuate_by_spheres(tile, groups, transmittance)
                             : attenuate_by_transparent(tile, groups, transmittance);
  }

  void find_closest_transparent(Tile<Rays>& tile, GroupSet groups, Tile<Uint>& instances) {
    extra_->traversal.set_geometry(built_.transparent.shapes);
    extra_->traversal.find_closest(tile, groups, extra_->no_buffer);
    for (GroupSet left = groups; left != 0;) instances[take_lowest_bit(left)] = kNoInstance;
    trace_instances<Query::kClosestHit>(built_.transparent, tile, groups, instances);
  }

  // Returns the lanes in which `point` lies outside any of the material's clip planes.
  Mask clipped(const Float3& point, const AnyRecords& extended, Mask lanes) const {
    // This field's z and w hold the index of the first clip plane and the number of planes.
    const Vec4fLanes clip_range = extended.field(kOutlineField);
    Mask outside = no_lanes();
    for (std::uint32_t i = 0; any(lanes = lanes & (Uint(i) < as_bits(clip_range.w))); ++i) {
      const Uint byte_offset =
          select(lanes, shift_left<kKindBits>(as_bits(clip_range.xyz.z) + i), 0U);
      const auto [normal, offset] = gather_vec4f(built_.clips.data(), byte_offset);
      outside = outside | (lanes & (dot(normal, point) > offset));
    }
    return outside;
  }

  // What rays meet at one step through the transparent shapes.
  struct Layer {
    Mask hit;
    // In these of the lanes, the surface is cut away.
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
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      probes[group] = tile[group];
      probes[group].hit = kNoRef;
      t_maxes[group] = tile[group].t_max;
      if (!any(tile[group].active())) groups &= ~(GroupSet{1} << group);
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
        Mask cut = clipped(probe.at(probe.t_max), extended, hit);
        if (built_.features.patterned_shadows)
          cut = cut | (hit & has_alpha_mode(extended, AlphaMode::kMask) &
                       equal(continuation.alpha, 0.0F));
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

  void attenuate_by_transparent(Tile<Rays>& tile, GroupSet groups, Tile<Float3>& transmittance) {
    extra_->traversal.set_traces_shadows(true);
    march(tile, groups, [&](int group, const Rays&, const Layer& layer) {
      Float3 passing = layer.extended.field(kShadowField).xyz;
      if (built_.features.patterned_shadows) {
        const Continuation& at = layer.continuation;
        passing = passing * (at.transmission * at.alpha) + all3(1.0F - at.alpha);
      }
      transmittance[group] = select(and_not(layer.hit, layer.cut), transmittance[group] * passing,
                                    transmittance[group]);
      const Mask stopped = layer.hit & (max_abs(transmittance[group]) < kMinTransmittance);
      tile[group].t_max = select(stopped, kInactive, tile[group].t_max);
      return and_not(layer.hit, stopped);
    });
    extra_->traversal.set_traces_shadows(false);
  }

  void attenuate_by_spheres(const Tile<Rays>& tile, GroupSet groups,
                            Tile<Float3>& transmittance) const {
    for (const Ref ref : built_.transparent.shapes.unbounded) {
      const std::uint32_t material = built_.transparent.shapes.material_of(ref);
      const Vec4f& shadow_transmittance =
          built_.extended_materials[(material << kExtendedFieldsLog2) + kShadowField];
      if (shadow_transmittance.x == 1 && shadow_transmittance.y == 1 && shadow_transmittance.z == 1)
        continue;
      const SharedRecord sphere(built_.transparent.shapes.table_of(ref), ref);
      for (GroupSet left = groups; left != 0;) {
        const int group = take_lowest_bit(left);
        const Rays& rays = tile[group];
        const auto [middle, half_chord_squared] = SphereShape::chord(sphere, rays);
        const Mask hit = and_not(half_chord_squared > 0.0F, equal(rays.skip, ref));
        if (!any(hit)) continue;
        const Float half_chord = sqrt(abs(half_chord_squared));
        for (const Float distance : {middle - half_chord, middle + half_chord}) {
          transmittance[group] =
              select(hit & (distance > 0.0F) & (distance < rays.t_max),
                     transmittance[group] * splat(shadow_transmittance), transmittance[group]);
        }
      }
    }
  }

  const SceneInView& built_;
  Accelerator& accelerator_;
  std::unique_ptr<TransparentAndInstanced> extra_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
