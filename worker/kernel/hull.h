#pragma once

#include <boost/container/static_vector.hpp>

#include "common/base/uninitialized_vector.h"
#include "worker/kernel/bvh_split.h"
#include "worker/kernel/kernel_space.h"

namespace mpitrace {

// All within `radius` of a point, a line segment or a flat convex polygon. It fits a slanting rod
// or a sliver far better than a box does.
struct Hull {
  // A quad gains a corner with each cut.
  using Corners = boost::container::static_vector<Vec3, 8>;

  Corners corners;
  double radius = 0;

  Box box() const;

  // With only that part of the corners' figure in which dot(normal, point) >= offset.
  Hull cut(Vec3 normal, double offset) const;
};

// A shape's hull, in the kernel's space.
struct ShapeHull {
  // Pads it as a PrimRef is padded.
  ShapeHull(Hull in_scene, const KernelSpace& space, Ref shape);

  Hull hull;
  // Of a ball around the hull.
  Vec3 centre;
  double reach;
  Ref ref;
};

// The boxes for a BVH. A shape that fills little of its own box gets a few smaller ones.
UninitializedVector<PrimRef> split_loose_prims(std::span<const PrimRef> prims,
                                               std::span<const ShapeHull> hulls);

}  // namespace mpitrace
