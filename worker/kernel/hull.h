#pragma once

#include <boost/container/static_vector.hpp>

#include "common/math/box.h"
#include "common/scene/shapes.h"
#include "worker/kernel/bvh.h"

namespace mpitrace {

// All the points within `radius` of a point, a line segment or a flat convex polygon. A hull fits a
// slanting rod or a sliver far better than a box does.
struct Hull {
  // A polygon starts with at most four corners, and each cut() may add one.
  using Corners = boost::container::static_vector<Vec3, 8>;

  Corners corners;
  double radius = 0;

  // A plate is held by a rectangle with a margin, a bar by a segment, and any other by a sphere.
  static Hull around(const Cuboid& cuboid);

  Box box() const;

  // Returns the hull with its point, segment or polygon clipped to dot(normal, point) >= offset.
  Hull cut(Vec3 normal, double offset) const;
};

// A shape's hull, in kernel space.
struct ShapeHull {
  // Pads the hull as a BVH pads its boxes.
  ShapeHull(Hull unpadded, Ref shape_ref);

  Hull hull;
  // These two values define a bounding sphere of the hull.
  Vec3 centre;
  double bounding_radius;
  Ref ref;
};

}  // namespace mpitrace
