#pragma once

#include "common/scene/particles/packed_bricks.h"
#include "worker/kernel/build/plan_bvh.h"

namespace mpitrace {

// The shown particles of one brick of a packed file, and a BVH's topology over them. They are in
// k-d order already, so planning takes no sorting. A thread reuses one plan for all its bricks.
class BrickPlan {
 public:
  // No tree has more levels of nodes and leaves.
  static constexpr int kMaxDepth = 8;

  // Returns a bound on a tree's nodes. The lowest are about half full at worst.
  static std::uint64_t most_nodes(std::uint64_t rows, int node_width) {
    return 3 * rows / node_width / node_width + kMaxDepth;
  }

  // `scale` and `appearance` are those of each particle's PrimRef.
  void make(const RowSpan& rows, const ParticleStyle& style, float scale, std::uint32_t appearance,
            int node_width);

  std::span<const PrimRef> prims() const { return prims_; }
  const TreePlan& tree() const { return tree_; }

 private:
  // A node of the k-d tree, as a range of the brick's rows.
  struct RowRange {
    std::uint32_t first;
    std::uint32_t end;
  };

  std::uint32_t shown_in(RowRange range) const {
    return shown_before_[range.end] - shown_before_[range.first];
  }
  NodePlan node_of(RowRange range) const;
  void add_children(std::size_t node, RowRange range);

  std::uint32_t width_ = 0;
  UninitializedVector<Particle> particles_;
  UninitializedVector<PrimRef> prims_;
  UninitializedVector<std::uint32_t> shown_before_;
  TreePlan tree_;
};

}  // namespace mpitrace
