#pragma once

#include <memory>

#include "worker/kernel/placement_traversal.h"
#include "worker/shade/finishes.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Takes rays through all that a stage holds: its solids, its veils and its placed meshes. One for
// each thread.
class Layers {
 public:
  // `finder` is for the solids' shapes.
  Layers(const Stage& stage, RayFinder& finder) : stage_(stage), finder_(finder) {
    if (!stage.veils.empty() || !stage.placed.meshes.empty()) more_ = std::make_unique<More>(stage);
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
    if (!more_) return;
    more_->placed.run<Goal::kAny>(stage_.solids.placements, tile, groups, more_->placements);
    if (stage_.needs.dimming) pass_veils(tile, groups, kept);
  }

 private:
  // No ray is followed through more veils than this, or once it keeps less light than this.
  static constexpr int kMostCrossings = 4096;
  static constexpr float kFaint = 0x1p-12F;

  struct More {
    explicit More(const Stage& stage)
        : traversal(deepest(stage)), placed(stage.placed, traversal) {}

    static const Geometry& deepest(const Stage& stage) {
      const Geometry* found = &stage.veils.shapes;
      for (const Geometry& mesh : stage.placed.meshes)
        found = mesh.bvh.depth > found->bvh.depth ? &mesh : found;
      return *found;
    }

    Traversal traversal;
    PlacementTraversal placed;
    Tile<Rays> probes{};
    Tile<Uint> placements{};
    Hits hits;
    const SightGrid no_grid;
  };

  void find_nearest_veil(Tile<Rays>& tile, GroupSet groups, Tile<Uint>& placements) {
    more_->traversal.turn_to(stage_.veils.shapes);
    more_->traversal.find_nearest(tile, groups, more_->no_grid);
    if (stage_.placed.meshes.empty()) return;
    for (GroupSet left = groups; left != 0;) placements[take_lowest_bit(left)] = kNotPlaced;
    more_->placed.run<Goal::kNearest>(stage_.veils.placements, tile, groups, placements);
  }

  Mask clipped(const Float3& point, const LaneRecords& finish, Mask lanes) const {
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
        Hits& hits = more_->hits;
        describe_finished_hits(stage_, probe, more_->placements[group], met, false, hits);
        const LaneRecords finish = finishes_of(stage_, hits.material_number, met);
        const Mask onward =
            meet(group, probe, met, clipped(probe.at(probe.limit), finish, met), finish);
        limits[group] = select(onward, limits[group] - probe.limit, kRetired);
        probe = {hits.back, probe.direction, limits[group], hits.back_skip, kNothing};
        groups |= GroupSet{any(probe.live())} << group;
      }
    }
  }

  void find_unclipped_veil(Tile<Rays>& tile, GroupSet groups) {
    march(tile, groups, [&](int group, const Rays& probe, Mask met, Mask cut, const LaneRecords&) {
      const Mask seen = and_not(met, cut);
      Rays& rays = tile[group];
      rays.origin = select(seen, probe.origin, rays.origin);
      rays.limit = select(seen, probe.limit, rays.limit);
      rays.hit = select(seen, probe.hit, rays.hit);
      return cut;
    });
  }

  void pass_veils(Tile<Rays>& tile, GroupSet groups, Tile<Float3>& kept) {
    march(tile, groups, [&](int group, const Rays&, Mask met, Mask cut, const LaneRecords& finish) {
      kept[group] =
          select(and_not(met, cut), kept[group] * finish.row(kPassesRow).xyz, kept[group]);
      const Mask stopped = met & (max_abs(kept[group]) < kFaint);
      tile[group].limit = select(stopped, kRetired, tile[group].limit);
      return and_not(met, stopped);
    });
  }

  const Stage& stage_;
  RayFinder& finder_;
  std::unique_ptr<More> more_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
