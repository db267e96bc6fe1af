#pragma once

#include <algorithm>
#include <vector>

#include "worker/kernel/screen_extent.h"
#include "worker/kernel/unbounded.h"
#include "worker/render/tile_layout.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Finds the eye rays' hits by z-buffering (Catmull 1974), with no BVH: each shape is tested over
// the pixels of its screen extent, and the rays' t_max is the depth buffer. Each thread has its
// own.
class ZBuffer {
 public:
  ZBuffer(const Geometry& geometry, std::span<const ScreenExtent> extents, bool sorted)
      : geometry_(geometry), extents_(extents), sorted_(sorted) {}

  void draw(const TileLayout& layout, const Rect& rect, Tile<Rays>& tile, GroupSet groups) {
    test_unbounded<Query::kClosestHit>(geometry_, tile, groups);
    if (rect.rows != rows_) select_rows(rect.rows);
    constexpr unsigned kShapesBetweenChecks = 16;
    unsigned drawn = 0;
    for (const ScreenExtent& extent : in_rows_) {
      if (extent.right < rect.left || extent.left >= rect.left + rect.width) continue;
      // Sorted shapes come front to back, so a group is finished once all its hits are nearer.
      const bool checks = sorted_ && ++drawn % kShapesBetweenChecks == 0;
      if (checks && (groups = groups_reaching(extent.nearest, tile, groups)) == 0) return;
      const GroupSet covered =
          groups & layout.groups_in_columns(extent.left - rect.left, extent.right - rect.left);
      visit_kind(extent.ref & kKindMask, [&]<class Shape>(Shape) MPITRACE_INLINE_LAMBDA {
        if constexpr (Shape::kBounded) draw_shape<Shape>(extent, tile, covered);
      });
    }
  }

 private:
  void select_rows(Rows rows) {
    rows_ = rows;
    in_rows_.clear();
    for (const ScreenExtent& extent : extents_) {
      if (extent.bottom >= rows.first && extent.top < rows.end()) in_rows_.push_back(extent);
    }
  }

  // Returns the groups in which a shape at `distance` could still be visible.
  static GroupSet groups_reaching(float distance, const Tile<Rays>& tile, GroupSet groups) {
    GroupSet reaching = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      reaching |= GroupSet{any(tile[group].t_max >= distance)} << group;
    }
    return reaching;
  }

  template <class Shape>
  HWY_INLINE void draw_shape(const ScreenExtent& extent, Tile<Rays>& tile, GroupSet groups) const {
    const SharedRecord record(geometry_.records, extent.ref);
    while (groups != 0) {
      Rays& rays = tile[take_lowest_bit(groups)];
      if (!any(rays.t_max >= extent.nearest)) continue;
      record_hit<Query::kClosestHit>(
          geometry_, rays, intersect_once<Query::kClosestHit, Shape>(geometry_, record, rays),
          extent.ref);
    }
  }

  const Geometry& geometry_;
  std::span<const ScreenExtent> extents_;
  bool sorted_;
  Rows rows_;
  std::vector<ScreenExtent> in_rows_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
