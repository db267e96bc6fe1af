#pragma once

#include <vector>

#include "worker/kernel/bvh_split.h"
#include "worker/kernel/geometry.h"
#include "worker/kernel/hull.h"

namespace mpitrace {

// The options of a ShapePacker.
struct PackOptions {
  int threads = 1;
  bool with_hulls = false;
  // The first packed field will have this index in the built scene's record table.
  std::size_t first_field = 0;
  // Element i says whether shapes of material i need UV maps. The vector is empty if none do.
  std::vector<bool> needs_uv{};
};

// Shapes packed into records, before any acceleration structure is built over them.
struct PackedShapes {
  // The geometry has no BVH yet, and its table holds only these shapes' fields.
  Geometry geometry;
  // The index is the ShapeId.
  std::vector<Ref> refs;
  // Each bounded shape has a box and, if PackOptions::with_hulls is set, a hull at the same index.
  UninitializedVector<PrimRef> prims;
  std::vector<ShapeHull> hulls;
};

}  // namespace mpitrace
