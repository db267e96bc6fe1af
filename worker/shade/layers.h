#pragma once

#include <memory>

#include "worker/kernel/placement_traversal.h"
#include "worker/shade/placed_hits.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Takes rays through all that a stage holds: its solids, its veils and its placed meshes. One for
// each thread.
class Layers {
 public:
  // `finder` is for the solids' shapes.
  Layers(const Stage& stage, RayFinder& finder) : stage_(stage), finder_(finder) {
    if (!stage.veils.empty() || !stage.placed.meshes.empty())
      more_ = std::make_unique<VeilsAndMeshes>(stage);
  }

  // A ray that has passed a clipped part of a surface gets its origin there.
  void find_nearest(Tile<Rays>& tile, GroupSet groups, const SightGrid& grid,
                    Tile<Uint>& placements) {
    finder_.find_nearest(tile, groups, grid);
    if (!more_) return;
    if (stage_.clips.empty()) {
      find_nearest_veil(tile, groups, placements);
    } else {
      find_unclipped_veil(tile, groups);
    }
    more_->placed.run<Goal::kNearest>(stage_.solids.placements, tile, groups, placements);
  }

  // Retires the rays that are stopped. If the stage needs dimming, it multiplies `kept` by the
  // share of the others that gets through.
  void find_shadows(Tile<Rays>& tile, GroupSet groups, const SightGrid& grid, Tile<Float3>& kept) {
    finder_.find_any(tile, groups, grid);
    if (more_) find_more_shadows(tile, groups, kept);
  }

  void find_shadows(Tile<Rays>& tile, GroupSet groups, const Fans& fans, Tile<Float3>& kept) {
    finder_.find_any_in_fans(tile, groups, fans);
    if (more_) find_more_shadows(tile, groups, kept);
  }

 private:
  // No ray is followed through more veils than this, or once it keeps less light than this.
  static constexpr int kMostCrossings = 4096;
  static constexpr float kFaint = 0x1p-12F;

  struct VeilsAndMeshes {
    explicit VeilsAndMeshes(const Stage& stage)
        : traversal(deepest(stage)),
          placed(stage.placed, traversal),
          has_only_spheres(only_spheres_in(stage)) {}

    static bool only_spheres_in(const Stage& stage) {
      const Layer& veils = stage.veils;
      const auto is_sphere = [](Ref ref) { return (ref & kKindMask) == kSphereKind; };
      return stage.clips.empty() && veils.shapes.bvh.nodes.empty() &&
             veils.placements.nodes.empty() &&
             std::ranges::all_of(veils.shapes.unbounded, is_sphere);
    }

    static const Geometry& deepest(const Stage& stage) {
      const Geometry* found = &stage.veils.shapes;
      for (const Geometry& mesh : stage.placed.meshes)
        found = mesh.bvh.depth > found->bvh.depth ? &mesh : found;
      return *found;
    }

    Traversal traversal;
    PlacementTraversal placed;
    // Whether the veils are a few whole spheres, whose crossings can be counted at once.
    bool has_only_spheres;
    Tile<Rays> probes{};
    Tile<Uint> placements{};
    const SightGrid no_grid;
  };

  void find_more_shadows(Tile<Rays>& tile, GroupSet groups, Tile<Float3>& kept) {
    more_->placed.run<Goal::kAny>(stage_.solids.placements, tile, groups, more_->placements);
    if (!stage_.needs.dimming) return;
    more_->has_only_spheres ? pass_spheres(tile, groups, kept) : pass_veils(tile, groups, kept);
  }

  void find_nearest_veil(Tile<Rays>& tile, GroupSet groups, Tile<Uint>& placements) {
    more_->traversal.turn_to(stage_.veils.shapes);
    more_->traversal.find_nearest(tile, groups, more_->no_grid);
    if (stage_.placed.meshes.empty()) return;
    for (GroupSet left = groups; left != 0;) placements[take_lowest_bit(left)] = kNotPlaced;
    more_->placed.run<Goal::kNearest>(stage_.veils.placements, tile, groups, placements);
  }

  Mask clipped(const Float3& point, const AnyRecords& finish, Mask lanes) const {
    const RowLanes run = finish.row(kOutlineRow);
    Mask outside = no_lanes();
    for (std::uint32_t i = 0; any(lanes = lanes & (Uint(i) < as_bits(run.w))); ++i) {
      const Uint place = select(lanes, shift_left<kKindBits>(as_bits(run.xyz.z) + i), 0U);
      const auto [normal, offset] = gather_row(stage_.clips.data(), place);
      outside = outside | (lanes & (dot(normal, point) > offset));
    }
    return outside;
  }

  // Follows each ray from veil to veil. meet(group, probes, lanes, clipped lanes, finishes) returns
  // the lanes that are to go on.
  template <class Meet>
  void march(const Tile<Rays>& tile, GroupSet groups, const Meet& meet) {
    Tile<Rays>& probes = more_->probes;
    Tile<Float> limits;
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      probes[group] = tile[group];
      probes[group].hit = kNothing;
      limits[group] = tile[group].limit;
      if (!any(tile[group].live())) groups &= ~(GroupSet{1} << group);
    }
    for (int crossing = 0; crossing < kMostCrossings && groups != 0; ++crossing) {
      find_nearest_veil(probes, groups, more_->placements);
      for (GroupSet left = std::exchange(groups, 0); left != 0;) {
        const int group = take_lowest_bit(left);
        Rays& probe = probes[group];
        const Mask met = ~equal(probe.hit, kNothing);
        if (!any(met)) continue;
        const Passage passage = describe_passage(stage_, probe, more_->placements[group], met);
        const AnyRecords finish = finishes_of(stage_, passage.material, met);
        const Mask onward =
            meet(group, probe, met, clipped(probe.at(probe.limit), finish, met), finish);
        limits[group] = select(onward, limits[group] - probe.limit, kRetired);
        probe = {passage.start, probe.direction, limits[group], passage.skip, kNothing};
        groups |= GroupSet{any(probe.live())} << group;
      }
    }
  }

  void find_unclipped_veil(Tile<Rays>& tile, GroupSet groups) {
    march(tile, groups, [&](int group, const Rays& probe, Mask met, Mask cut, const AnyRecords&) {
      const Mask seen = and_not(met, cut);
      Rays& rays = tile[group];
      rays.origin = select(seen, probe.origin, rays.origin);
      rays.limit = select(seen, probe.limit, rays.limit);
      rays.hit = select(seen, probe.hit, rays.hit);
      return cut;
    });
  }

  void pass_veils(Tile<Rays>& tile, GroupSet groups, Tile<Float3>& kept) {
    march(tile, groups, [&](int group, const Rays&, Mask met, Mask cut, const AnyRecords& finish) {
      kept[group] =
          select(and_not(met, cut), kept[group] * finish.row(kPassesRow).xyz, kept[group]);
      const Mask stopped = met & (max_abs(kept[group]) < kFaint);
      tile[group].limit = select(stopped, kRetired, tile[group].limit);
      return and_not(met, stopped);
    });
  }

  void pass_spheres(const Tile<Rays>& tile, GroupSet groups, Tile<Float3>& kept) const {
    for (const Ref ref : stage_.veils.shapes.unbounded) {
      const std::uint32_t material = stage_.veils.shapes.material_of(ref);
      const Row& passes = stage_.finishes[(material << kFinishRowsLog2) + kPassesRow];
      if (passes.x == 1 && passes.y == 1 && passes.z == 1) continue;
      const SharedRecord sphere(stage_.veils.shapes.rows.data(), ref);
      for (GroupSet left = groups; left != 0;) {
        const int group = take_lowest_bit(left);
        const Rays& rays = tile[group];
        const auto [middle, square] = SphereShape::chord(sphere, rays);
        const Mask met = and_not(square > 0.0F, equal(rays.skip, ref));
        if (!any(met)) continue;
        const Float half = sqrt(abs(square));
        for (const Float distance : {middle - half, middle + half}) {
          kept[group] = select(met & (distance > 0.0F) & (distance < rays.limit),
                               kept[group] * splat(passes), kept[group]);
        }
      }
    }
  }

  const Stage& stage_;
  RayFinder& finder_;
  std::unique_ptr<VeilsAndMeshes> more_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
