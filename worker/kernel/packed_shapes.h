#pragma once

#include <vector>

#include "worker/kernel/geometry.h"
#include "worker/kernel/hull.h"

namespace mpitrace {

// A scene's shapes in the kernel's records, before any structure is built over them.
struct PackedShapes {
  // Without its BVH.
  Geometry geometry;
  // By shape id.
  std::vector<Ref> refs;
  // The bounded shapes' boxes and, if asked for, their hulls in the same order.
  Bulk<BvhItem> items;
  std::vector<ShapeHull> hulls;
};

}  // namespace mpitrace
