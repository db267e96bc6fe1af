#pragma once

#include <span>
#include <vector>

#include "worker/kernel/build/prim_ref.h"

namespace mpitrace {

// A node or leaf before it is written. The primitives of its range that are in none of its child
// nodes are its direct children.
struct NodePlan {
  enum class Kind : std::uint8_t { kNode, kSphereLeaf, kSubtree };

  std::uint32_t first_prim = 0;
  std::uint32_t prims = 0;
  // This indexes TreePlan::nodes, or for a kSubtree, BvhPlan::subtrees.
  std::uint32_t first_child = 0;
  std::uint8_t child_nodes = 0;
  Kind kind = Kind::kNode;
};

// A part of the tree that one thread writes. Its root comes first.
struct TreePlan {
  std::vector<NodePlan> nodes;
  // The part will write this many nodes and sphere records.
  std::uint32_t written_nodes = 0;
  std::uint32_t written_spheres = 0;
  // This counts the levels from the BVH's root to the part's deepest node or leaf.
  int depth = 0;
};

// A BVH's topology. It takes a twentieth of the nodes' memory, and tells exactly how much that is.
struct BvhPlan {
  TreePlan top;
  std::vector<TreePlan> subtrees;
};

// Sorts one or more primitives into the order of the tree's leaves.
BvhPlan plan_bvh(std::span<PrimRef> prims, int width, int threads);

}  // namespace mpitrace
