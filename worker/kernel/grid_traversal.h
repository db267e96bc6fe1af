#pragma once

#include "worker/kernel/geometry.h"
#include "worker/kernel/shapes/kinds.h"
#include "worker/kernel/sight_grid.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Takes rays down the lists of a SightGrid. One for each thread.
class GridTraversal {
 public:
  explicit GridTraversal(const Geometry& geometry) : geometry_(geometry) {}

  // Returns the groups that the grid could not finish; what they have met so far stands.
  template <Goal kGoal>
  GroupSet run(const SightGrid& grid, Tile<Rays>& tile, GroupSet groups) {
    GroupSet unfinished = 0;
    if constexpr (kGoal == Goal::kNearest) {
      locate_from_eye(grid, tile, groups);
    } else {
      unfinished = locate_toward_light(grid, tile, groups);
    }
    groups &= ~unfinished;
    groups = kGoal == Goal::kAny ? sift(grid, tile, groups) : drop_empty(grid, groups);
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      if (!walk_lists<kGoal>(grid, tile[group], walks_[group])) unfinished |= GroupSet{1} << group;
    }
    return unfinished;
  }

 private:
  struct Walk {
    // A shadow ray's own depth. For an eye ray, the depth gained in a unit of distance.
    Float depth;
    // The cell's, in bytes.
    Uint place;
    // The lanes whose lists are to be read.
    unsigned lanes;
  };

  template <class Record>
  HWY_INLINE static Uint cell_at(const Record& face, Float u, Float v) {
    const auto [map, first_cell] = face.row(0);
    const Float3 sizes = face.row(1).xyz;
    // NaN, in a lane without a ray, gives 0.
    const Uint column = truncate(min(max(u * map.x + map.y, 0.0F), sizes.x));
    const Float row = to_float(truncate(min(max(v * map.x + map.z, 0.0F), sizes.y)));
    return shift_left<kKindBits>(truncate(row * sizes.z + first_cell) + column);
  }

  HWY_INLINE static const Row* face_rows(const SightGrid& grid) {
    return reinterpret_cast<const Row*>(grid.faces.data());
  }

  HWY_INLINE static Float3 along_axes(const SightGrid& grid, const Float3& v) {
    return {dot(splat(grid.axes[0]), v), dot(splat(grid.axes[1]), v), dot(splat(grid.axes[2]), v)};
  }

  void locate_from_eye(const SightGrid& grid, const Tile<Rays>& tile, GroupSet groups) {
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Float3 seen = along_axes(grid, tile[group].direction);
      const Float per_depth = 1.0F / seen.z;
      walks_[group].depth = seen.z;
      walks_[group].lanes = bits(tile[group].live());
      walks_[group].place =
          cell_at(SharedRecord(face_rows(grid), 0), seen.x * per_depth, seen.y * per_depth);
    }
  }

  // Returns the groups with rays that are out of the grid's reach.
  GroupSet locate_toward_light(const SightGrid& grid, const Tile<Rays>& tile, GroupSet groups) {
    GroupSet beyond = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Rays& rays = tile[group];
      Walk& walk = walks_[group];
      beyond |= GroupSet{any(rays.live() & (max_abs(rays.origin) > SightGrid::kReach))} << group;
      if (grid.kind == SightGrid::Kind::kParallel) {
        const Float3 seen = along_axes(grid, rays.origin);
        walk.depth = seen.z;
        walk.place = cell_at(SharedRecord(face_rows(grid), 0), seen.x, seen.y);
        continue;
      }
      const Float3 offset = rays.origin - splat(grid.axes[0]);
      const MainAxis axis(offset);
      const Float along = axis.along(offset);
      walk.depth = abs(along);
      const Float per_depth = 1.0F / walk.depth;
      const Uint face = axis.number() + axis.number() + shift_right<31>(as_bits(along));
      with_records(face_rows(grid), shift_left<kKindBits + 1>(face), rays.live(),
                   [&](const auto& record) MPITRACE_INLINE_LAMBDA {
                     walk.place = cell_at(record, axis.first_across(offset) * per_depth,
                                          axis.second_across(offset) * per_depth);
                   });
    }
    return beyond;
  }

  // Most rays that get to the light have nothing before them in their cell but their own shape.
  // Returns the groups with any others.
  GroupSet sift(const SightGrid& grid, const Tile<Rays>& tile, GroupSet groups) {
    GroupSet busy = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Rays& rays = tile[group];
      Walk& walk = walks_[group];
      const auto [cell, rest] = gather_row(grid.cells.data(), walk.place);
      __builtin_prefetch(&grid.links[first_lane(as_bits(rest))]);
      const Float depth = select(equal(as_bits(cell.y), rays.skip), cell.z, cell.x);
      walk.lanes = bits(rays.live() & (depth <= walk.depth));
      busy |= GroupSet{walk.lanes != 0} << group;
    }
    return busy;
  }

  // Eye rays mostly share their cell.
  GroupSet drop_empty(const SightGrid& grid, GroupSet groups) const {
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      const std::uint32_t place = first_lane(walks_[group].place);
      const bool empty = grid.cells[place >> kKindBits].depth == SightGrid::kEnd;
      if (empty && !any(~equal(walks_[group].place, place))) groups &= ~(GroupSet{1} << group);
    }
    return groups;
  }

  // Each shape is tested against the whole group, which often spares the other lanes their lists.
  // Returns false if a list has proved crowded.
  template <Goal kGoal>
  HWY_INLINE bool walk_lists(const SightGrid& grid, Rays& rays, const Walk& walk) const {
    const auto* cells = reinterpret_cast<const std::byte*>(grid.cells.data());
    const Projection projection(rays);
    Ref tested = kNothing;
    for (unsigned left = walk.lanes; left != 0;) {
      const std::uint32_t place = get_lane(walk.place, std::countr_zero(left));
      const unsigned sharing = left & bits(equal(walk.place, place));
      const auto& cell = *reinterpret_cast<const SightGrid::Cell*>(cells + place);
      const SightGrid::Link* next = &grid.links[cell.rest];
      SightGrid::Link link = cell.first;
      for (float depth = cell.depth;; depth = link.next_depth, link = *next++) {
        const Float reach =
            kGoal == Goal::kAny ? walk.depth : rays.limit * walk.depth + grid.start_depth;
        const unsigned wanting = sharing & left & bits(depth <= reach);
        if (wanting == 0) break;
        if (link.shape == tested) continue;
        if (kGoal == Goal::kAny && (wanting & ~bits(equal(rays.skip, link.shape))) == 0) continue;
        if (link.shape == SightGrid::kCrowded) return false;
        tested = link.shape;
        visit_kind(tested & kKindMask, [&]<class Shape>(Shape) MPITRACE_INLINE_LAMBDA {
          if constexpr (Shape::kBounded) {
            const SharedRecord record(geometry_.rows.data(), tested);
            record_crossing<kGoal>(rays, intersect<Shape>(record, rays, projection), tested);
          }
        });
        if constexpr (kGoal == Goal::kAny) left &= bits(rays.live());
      }
      left &= ~sharing;
    }
    return true;
  }

  Tile<Walk> walks_;
  const Geometry& geometry_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
