#pragma once

#include <boost/container/static_vector.hpp>

#include "common/base/uninitialized_vector.h"
#include "worker/kernel/bvh_split.h"
#include "worker/kernel/kernel_space.h"

namespace mpitrace {

// All the points within `radius` of a point, a line segment or a flat convex polygon. A hull fits a
// slanting rod or a sliver far better than a box does.
struct Hull {
  // A polygon starts with at most four corners, and each cut() may add one.
  using Corners = boost::container::static_vector<Vec3, 8>;

  Corners corners;
  double radius = 0;

  Box box() const;

  // Returns the hull with its point, segment or polygon clipped to dot(normal, point) >= offset.
  Hull cut(Vec3 normal, double offset) const;
};

// A shape's hull, in kernel space.
struct ShapeHull {
  // Pads the hull as a PrimRef pads its box.
  ShapeHull(Hull in_scene, const KernelSpace& space, Ref shape_ref);

  Hull hull;
  // These two values define a bounding sphere of the hull.
  Vec3 centre;
  double bounding_radius;
  Ref ref;
};

// Returns the primitive references for a BVH build. A shape that fills little of its box gets a few
// smaller boxes instead, which is Ernst and Greiner's early split clipping.
UninitializedVector<PrimRef> presplit_prims(std::span<const PrimRef> prims,
                                            std::span<const ShapeHull> hulls);

}  // namespace mpitrace
