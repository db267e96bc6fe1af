#pragma once

#include "common/base/shared_span.h"
#include "common/base/uninitialized_vector.h"
#include "worker/kernel/bvh_split.h"

namespace mpitrace {

// A wide bounding volume hierarchy, in which each child is a node or a single shape.
//
// A node is seven arrays of `width` values: its children's low x, high x, low y, high y, low z and
// high z, then the bits of their references. An unused child has an inverted box.
struct Bvh {
  static constexpr int kBoxPlanes = 6;
  static constexpr int kNodeArrays = kBoxPlanes + 1;
  static constexpr int kMaxDepth = 48;

  SharedSpan<float> nodes;
  // Levels of nodes.
  int depth = 0;
};

Bvh build_bvh(UninitializedVector<PrimRef> prims, int width, int threads);

}  // namespace mpitrace
