#pragma once

#include "worker/kernel/geometry.h"
#include "worker/kernel/shadow_filter.h"
#include "worker/kernel/shapes/kinds.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Tests the groups against one shape. Returns `groups`, less those whose last active ray it
// stopped.
template <Query kQuery, class Shape>
GroupSet test_shape(const Geometry& geometry, Ref ref, Tile<Rays>& tile, GroupSet groups,
                    ShadowFilter* filter) {
  const SharedRecord record(geometry.table_of(ref), ref);
  for (GroupSet left = groups; left != 0;) {
    const int group = take_lowest_bit(left);
    Rays& rays = tile[group];
    const Mask hit = record_hit<kQuery>(
        geometry, rays, intersect_once<kQuery, Shape>(geometry, record, rays), ref, filter, group);
    if (kQuery != Query::kClosestHit && any(hit) && !any(rays.active()))
      groups &= ~(GroupSet{1} << group);
  }
  return groups;
}

// Does the same for each of the shapes that are kept out of the BVH.
template <Query kQuery>
GroupSet test_unbounded(const Geometry& geometry, Tile<Rays>& tile, GroupSet groups,
                        ShadowFilter* filter = nullptr) {
  for (const Ref ref : geometry.unbounded) {
    visit_kind(ref & kKindMask, [&]<class Shape>(Shape) {
      if constexpr (!Shape::kBounded || std::is_same_v<Shape, SphereShape>)
        groups = test_shape<kQuery, Shape>(geometry, ref, tile, groups, filter);
    });
  }
  return groups;
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
