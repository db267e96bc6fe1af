#pragma once

#include <vector>

#include "worker/kernel/bvh_split.h"
#include "worker/kernel/geometry.h"
#include "worker/kernel/hull.h"

namespace mpitrace {

struct PackPlan {
  int threads = 1;
  bool with_hulls = false;
  // The place that the first row will have in the stage's table.
  std::size_t first_field = 0;
  // By material: whether its shapes need their charts. Empty if none does.
  std::vector<bool> needs_uv{};
};

// Shapes in the kernel's records, before any structure is built over them.
struct PackedShapes {
  // Without its BVH, and with only its own rows.
  Geometry geometry;
  // By shape id.
  std::vector<Ref> refs;
  // The bounded shapes' boxes and, if asked for, their hulls in the same order.
  UninitializedVector<PrimRef> prims;
  std::vector<ShapeHull> hulls;
};

}  // namespace mpitrace
