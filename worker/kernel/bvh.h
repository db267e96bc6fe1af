#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <vector>

#include "worker/kernel/bvh_split.h"

namespace mpitrace {

// A wide bounding volume hierarchy, in which each child is a node or a single shape.
//
// A node is seven arrays of `width` values: its children's low x, high x, low y, high y, low z and
// high z, then the bits of their references. An unused child has an inverted box.
class Bvh {
 public:
  static constexpr int kBoxPlanes = 6;
  static constexpr int kNodeArrays = kBoxPlanes + 1;
  static constexpr int kMaxDepth = 48;

  Bvh() = default;
  Bvh(std::vector<BvhItem> items, int width, int threads);

  bool empty() const { return depth_ == 0; }
  const float* nodes() const { return nodes_.get(); }

  // Levels of nodes.
  int depth() const { return depth_; }

 private:
  hwy::AlignedFreeUniquePtr<float[]> nodes_;  // NOLINT(modernize-avoid-c-arrays)
  int depth_ = 0;
};

}  // namespace mpitrace
