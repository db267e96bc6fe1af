#pragma once

#include "common/base/shared_span.h"
#include "common/base/uninitialized_vector.h"
#include "worker/kernel/bvh_split.h"

namespace mpitrace {

// A wide bounding volume hierarchy, in which each child is a node or a single shape or instance.
//
// A node is seven arrays of `width` floats, so one SIMD load reads the same plane of all children:
//
//             child 0   child 1         child width-1
//           +---------+---------+-----+---------+
//   array 0 | low x   | low x   | ... | low x   |
//         1 | high x  | high x  | ... | high x  |
//         2 | low y   | low y   | ... | low y   |
//         3 | high y  | high y  | ... | high y  |
//         4 | low z   | low z   | ... | low z   |
//         5 | high z  | high z  | ... | high z  |
//         6 | Ref     | Ref     | ... | Ref     |  bit-cast to floats
//           +---------+---------+-----+---------+
//
// Unused children come last, and have an inverted box and kNoRef. Node 0 is the root.
struct Bvh {
  static constexpr int kBoxPlanes = 6;
  static constexpr int kNodeArrays = kBoxPlanes + 1;
  static constexpr int kMaxDepth = 48;

  SharedSpan<float> nodes;
  // The tree has this many levels of nodes.
  int depth = 0;
};

Bvh build_bvh(UninitializedVector<PrimRef> prims, int width, int threads);

}  // namespace mpitrace
