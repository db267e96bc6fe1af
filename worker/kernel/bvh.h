#pragma once

#include "common/base/shared_span.h"
#include "worker/kernel/vec4f.h"

namespace mpitrace {

// Boxes are padded by this fraction of their largest coordinate, and rays' origins by the same
// fraction of theirs. The padding exceeds the rounding errors of every box test and shape test, so
// a box never hides a hit, and pixels do not depend on the tree.
inline constexpr float kBoxPadding = 0x1p-18F;

// A wide bounding volume hierarchy, in which each child is a node, a leaf of spheres, or a single
// shape or instance.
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
//
// A leaf stands for a node whose children are all spheres, and stores no boxes. It is a run of up
// to `width` sphere records, of which the last has its radius negated.
struct Bvh {
  static constexpr int kBoxPlanes = 6;
  static constexpr int kNodeArrays = kBoxPlanes + 1;
  static constexpr int kMaxDepth = 48;
  static constexpr int kMaxWidth = 16;

  SharedSpan<float> nodes;
  // The tree has this many levels of nodes and leaves.
  int depth = 0;
  // Bit k is set if a node or leaf may have a child of kind k, other than kNodeKind.
  unsigned kinds = 0;
  // If this is set, a shape or instance may be the child of several nodes (see presplit()).
  bool has_splits = false;
};

inline const Bvh kEmptyBvh;

}  // namespace mpitrace
