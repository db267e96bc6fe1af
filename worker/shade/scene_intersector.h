#pragma once

#include <memory>

#include "worker/kernel/instance_traversal.h"
#include "worker/shade/instanced_hits.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Takes rays through all that a stage holds: its solids, its veils and its placed meshes. One for
// each thread.
class SceneIntersector {
 public:
  // `accelerator` is for the solids' shapes.
  SceneIntersector(const BuiltScene& built, Accelerator& accelerator)
      : built_(built), accelerator_(accelerator) {
    if (!built.transparent.empty() || !built.instanced.meshes.empty())
      more_ = std::make_unique<TransparentAndInstanced>(built);
  }

  // A ray that has passed a clipped part of a surface gets its origin there.
  void find_closest(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& buffer,
                    Tile<Uint>& instances) {
    accelerator_.find_closest(tile, groups, buffer);
    if (!more_) return;
    if (built_.clips.empty()) {
      find_closest_transparent(tile, groups, instances);
    } else {
      find_unclipped_transparent(tile, groups);
    }
    more_->instanced.run<Query::kClosestHit>(built_.opaque.instances, tile, groups, instances);
  }

  // Retires the rays that are stopped. If the stage needs dimming, it multiplies `kept` by the
  // share of the others that gets through.
  void find_shadows(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& buffer,
                    Tile<Float3>& kept) {
    accelerator_.find_any(tile, groups, buffer);
    if (more_) find_more_shadows(tile, groups, kept);
  }

  void find_shadows(Tile<Rays>& tile, GroupSet groups, const Fans& fans, Tile<Float3>& kept) {
    accelerator_.find_any_in_fans(tile, groups, fans);
    if (more_) find_more_shadows(tile, groups, kept);
  }

 private:
  // No ray is followed through more veils than this, or once it keeps less light than this.
  static constexpr int kMaxHits = 4096;
  static constexpr float kFaint = 0x1p-12F;

  struct TransparentAndInstanced {
    explicit TransparentAndInstanced(const BuiltScene& built)
        : traversal(deepest(built)),
          instanced(built.instanced, traversal),
          has_only_spheres(only_spheres_in(built)) {}

    static bool only_spheres_in(const BuiltScene& built) {
      const GeometrySet& transparent = built.transparent;
      const auto is_sphere = [](Ref ref) { return (ref & kKindMask) == kSphereKind; };
      return built.clips.empty() && transparent.shapes.bvh.nodes.empty() &&
             transparent.instances.nodes.empty() &&
             std::ranges::all_of(transparent.shapes.unbounded, is_sphere);
    }

    static const Geometry& deepest(const BuiltScene& built) {
      const Geometry* found = &built.transparent.shapes;
      for (const Geometry& mesh : built.instanced.meshes)
        found = mesh.bvh.depth > found->bvh.depth ? &mesh : found;
      return *found;
    }

    Traversal traversal;
    InstanceTraversal instanced;
    // Whether the veils are a few whole spheres, whose crossings can be counted at once.
    bool has_only_spheres;
    Tile<Rays> probes{};
    Tile<Uint> instances{};
    const ItemBuffer no_buffer;
  };

  void find_more_shadows(Tile<Rays>& tile, GroupSet groups, Tile<Float3>& kept) {
    more_->instanced.run<Query::kAnyHit>(built_.opaque.instances, tile, groups, more_->instances);
    if (!built_.features.transparent_shadows) return;
    more_->has_only_spheres ? pass_spheres(tile, groups, kept)
                            : pass_transparent(tile, groups, kept);
  }

  void find_closest_transparent(Tile<Rays>& tile, GroupSet groups, Tile<Uint>& instances) {
    more_->traversal.set_geometry(built_.transparent.shapes);
    more_->traversal.find_closest(tile, groups, more_->no_buffer);
    if (built_.instanced.meshes.empty()) return;
    for (GroupSet left = groups; left != 0;) instances[take_lowest_bit(left)] = kNoInstance;
    more_->instanced.run<Query::kClosestHit>(built_.transparent.instances, tile, groups, instances);
  }

  Mask clipped(const Float3& point, const AnyRecords& extended, Mask lanes) const {
    const Vec4fLanes run = extended.field(kOutlineField);
    Mask outside = no_lanes();
    for (std::uint32_t i = 0; any(lanes = lanes & (Uint(i) < as_bits(run.w))); ++i) {
      const Uint place = select(lanes, shift_left<kKindBits>(as_bits(run.xyz.z) + i), 0U);
      const auto [normal, offset] = gather_vec4f(built_.clips.data(), place);
      outside = outside | (lanes & (dot(normal, point) > offset));
    }
    return outside;
  }

  // Follows each ray from veil to veil. meet(group, probes, lanes, clipped lanes, finishes) returns
  // the lanes that are to go on.
  template <class Meet>
  void march(const Tile<Rays>& tile, GroupSet groups, const Meet& meet) {
    Tile<Rays>& probes = more_->probes;
    Tile<Float> t_maxes;
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      probes[group] = tile[group];
      probes[group].hit = kNoRef;
      t_maxes[group] = tile[group].t_max;
      if (!any(tile[group].active())) groups &= ~(GroupSet{1} << group);
    }
    for (int step = 0; step < kMaxHits && groups != 0; ++step) {
      find_closest_transparent(probes, groups, more_->instances);
      for (GroupSet left = std::exchange(groups, 0); left != 0;) {
        const int group = take_lowest_bit(left);
        Rays& probe = probes[group];
        const Mask hit = ~equal(probe.hit, kNoRef);
        if (!any(hit)) continue;
        const Continuation continuation =
            describe_continuation(built_, probe, more_->instances[group], hit);
        const AnyRecords extended = extended_materials_of(built_, continuation.material, hit);
        const Mask continuing =
            meet(group, probe, hit, clipped(probe.at(probe.t_max), extended, hit), extended);
        t_maxes[group] = select(continuing, t_maxes[group] - probe.t_max, kInactive);
        probe = {continuation.start, probe.direction, t_maxes[group], continuation.skip, kNoRef};
        groups |= GroupSet{any(probe.active())} << group;
      }
    }
  }

  void find_unclipped_transparent(Tile<Rays>& tile, GroupSet groups) {
    march(tile, groups, [&](int group, const Rays& probe, Mask hit, Mask cut, const AnyRecords&) {
      const Mask seen = and_not(hit, cut);
      Rays& rays = tile[group];
      rays.origin = select(seen, probe.origin, rays.origin);
      rays.t_max = select(seen, probe.t_max, rays.t_max);
      rays.hit = select(seen, probe.hit, rays.hit);
      return cut;
    });
  }

  void pass_transparent(Tile<Rays>& tile, GroupSet groups, Tile<Float3>& kept) {
    march(tile, groups,
          [&](int group, const Rays&, Mask hit, Mask cut, const AnyRecords& extended) {
            kept[group] = select(and_not(hit, cut), kept[group] * extended.field(kShadowField).xyz,
                                 kept[group]);
            const Mask stopped = hit & (max_abs(kept[group]) < kFaint);
            tile[group].t_max = select(stopped, kInactive, tile[group].t_max);
            return and_not(hit, stopped);
          });
  }

  void pass_spheres(const Tile<Rays>& tile, GroupSet groups, Tile<Float3>& kept) const {
    for (const Ref ref : built_.transparent.shapes.unbounded) {
      const std::uint32_t material = built_.transparent.shapes.material_of(ref);
      const Vec4f& shadow_transmittance =
          built_.extended_materials[(material << kExtendedFieldsLog2) + kShadowField];
      if (shadow_transmittance.x == 1 && shadow_transmittance.y == 1 && shadow_transmittance.z == 1)
        continue;
      const SharedRecord sphere(built_.transparent.shapes.records.data(), ref);
      for (GroupSet left = groups; left != 0;) {
        const int group = take_lowest_bit(left);
        const Rays& rays = tile[group];
        const auto [middle, square] = SphereShape::chord(sphere, rays);
        const Mask hit = and_not(square > 0.0F, equal(rays.skip, ref));
        if (!any(hit)) continue;
        const Float half = sqrt(abs(square));
        for (const Float distance : {middle - half, middle + half}) {
          kept[group] = select(hit & (distance > 0.0F) & (distance < rays.t_max),
                               kept[group] * splat(shadow_transmittance), kept[group]);
        }
      }
    }
  }

  const BuiltScene& built_;
  Accelerator& accelerator_;
  std::unique_ptr<TransparentAndInstanced> more_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
