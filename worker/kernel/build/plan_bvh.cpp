// Plans the wide BVH top-down. A node is filled by splitting its largest child again and again,
// after Wald, Benthin and Boulos.
#include "worker/kernel/build/plan_bvh.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>

#include "worker/kernel/build/bvh_split.h"
#include "worker/kernel/build/partition.h"

namespace mpitrace {
namespace {

// From this depth on, only median splits are used, which reach single shapes by Bvh::kMaxDepth.
constexpr int kMaxSahDepth = 32;
// A range of at most this many primitives fits into a core's cache, and becomes a subtree.
constexpr std::size_t kMaxSubtreePrims = 1U << 15U;

using Ranges = boost::container::static_vector<PrimRange, Bvh::kMaxWidth>;

std::size_t count_sphere(const PrimRef& prim) { return prim.is_sphere() ? 1 : 0; }

// Removes from the range the primitives that fill much of its box, such as a floor, unless there
// are more than `max_count`. Returns how many it removed. Splitting by centres cannot isolate such
// a primitive, which would swell every box on the path down to it.
std::size_t set_aside_large_prims(PrimRange& range, std::size_t max_count, int threads) {
  struct Census {
    std::size_t large = 0;
    float max_small_area = 0;

    void operator+=(const Census& other) {
      large += other.large;
      max_small_area = std::max(max_small_area, other.max_small_area);
    }
  };
  const float large = range.half_area / 4;
  if (range.max_prim_area < large) return 0;
  const auto is_small = [large](const PrimRef& prim) { return prim.half_area() < large; };
  const Census census = sum_over(range.prims, threads, [&](const PrimRef& prim) {
    return is_small(prim) ? Census{0, prim.half_area()} : Census{1, 0};
  });
  if (census.large > max_count) return 0;
  if (census.large > 0)
    range = PrimRange::of(range.prims.first(partition(range.prims, threads, is_small)));
  range.max_prim_area = census.max_small_area;
  return census.large;
}

// Returns the ranges that become a node's child nodes, in the primitives' order.
Ranges choose_child_nodes(PrimRange range, std::size_t all_prims, std::size_t width, int depth,
                          int threads) {
  if (range.prims.size() <= width) return {};
  const bool use_sah = depth <= kMaxSahDepth;
  std::size_t free_slots = width - 1;
  if (use_sah) free_slots -= set_aside_large_prims(range, width / 2, threads);

  Ranges parts{range};
  const auto priority = [&](const PrimRange& part) {
    if (part.prims.size() <= width) return -1.0F;
    return use_sah ? part.half_area : static_cast<float>(part.prims.size());
  };
  for (; free_slots > 0; --free_slots) {
    const auto next = std::ranges::max_element(parts, {}, priority);
    if (next->prims.size() <= width) break;
    const auto [near, far] =
        use_sah ? split_by_sah(next->prims, all_prims, threads) : split_at_median(next->prims);
    *next = far;
    parts.insert(next, near);
  }

  // Spare child slots go to the primitives of the smallest parts, which then need no node.
  while (!parts.empty()) {
    const auto smallest = std::ranges::min_element(
        parts, {}, [](const PrimRange& part) { return part.prims.size(); });
    if (smallest->prims.size() - 1 > free_slots) break;
    free_slots -= smallest->prims.size() - 1;
    parts.erase(smallest);
  }
  for (PrimRange& part : parts) part.max_prim_area = range.max_prim_area;
  return parts;
}

class Planner {
 public:
  Planner(std::span<PrimRef> prims, int width, int threads)
      : prims_(prims), width_(width), threads_(threads) {}

  BvhPlan plan() && {
    plan_.top.nodes = {plan_of(prims_)};
    std::vector<Pending> level{{PrimRange::of(prims_), 0, 1}};
    while (!level.empty()) level = split_top_level(level);
    plan_.subtrees.resize(subtree_roots_.size());
    parallel_for(prims_.size() > kMaxSubtreePrims / 4 ? threads_ : 1, subtree_roots_.size(), 1,
                 [&](std::size_t i) {
                   const Pending& root = subtree_roots_[i];
                   TreePlan tree{{plan_of(root.range.prims)}};
                   plan_subtree({root.range, 0, root.depth}, tree);
                   tree.nodes.shrink_to_fit();
                   plan_.subtrees[i] = std::move(tree);
                 });
    return std::move(plan_);
  }

 private:
  // A node whose children are still to be chosen.
  struct Pending {
    PrimRange range;
    std::size_t index;
    int depth;
  };

  NodePlan plan_of(std::span<const PrimRef> prims) const {
    return {static_cast<std::uint32_t>(prims.data() - prims_.data()),
            static_cast<std::uint32_t>(prims.size())};
  }

  // Appends the node's child nodes to the tree, and returns the index of the first.
  std::size_t add_children(const Pending& parent, const Ranges& children, TreePlan& tree) const {
    const std::size_t first = tree.nodes.size();
    const std::span<PrimRef> prims = parent.range.prims;
    std::size_t spheres = 0;
    PrimRef* direct = prims.data();
    for (const PrimRange& child : children) {
      spheres += sum_over({direct, child.prims.data()}, 1, count_sphere);
      direct = child.prims.data() + child.prims.size();
      tree.nodes.push_back(plan_of(child.prims));
    }
    spheres += sum_over({direct, prims.data() + prims.size()}, 1, count_sphere);

    NodePlan& node = tree.nodes[parent.index];
    node.first_child = first;
    node.child_nodes = children.size();
    // The root is always a node.
    if (spheres == prims.size() && parent.depth > 1) node.kind = NodePlan::Kind::kSphereLeaf;
    tree.written_nodes += node.kind == NodePlan::Kind::kNode ? 1 : 0;
    tree.written_spheres += spheres;
    tree.depth = std::max(tree.depth, parent.depth);
    return first;
  }

  // Splits the nodes of one level, each with its share of the threads. Returns the next level.
  std::vector<Pending> split_top_level(const std::vector<Pending>& level) {
    std::size_t total = 0;
    for (const Pending& node : level) total += node.range.prims.size();
    std::vector<Ranges> children(level.size());
    parallel_for(threads_, level.size(), 1, [&](std::size_t i) {
      const std::size_t share = (threads_ * level[i].range.prims.size() + total - 1) / total;
      children[i] = choose_child_nodes(level[i].range, prims_.size(), width_, level[i].depth,
                                       static_cast<int>(share));
    });
    std::vector<Pending> next;
    for (std::size_t i = 0; i < level.size(); ++i) {
      std::size_t index = add_children(level[i], children[i], plan_.top);
      for (const PrimRange& range : children[i]) {
        const bool is_subtree = range.prims.size() <= kMaxSubtreePrims;
        if (is_subtree) {
          plan_.top.nodes[index].kind = NodePlan::Kind::kSubtree;
          plan_.top.nodes[index].first_child = subtree_roots_.size();
        }
        (is_subtree ? subtree_roots_ : next).push_back({range, index++, level[i].depth + 1});
      }
    }
    return next;
  }

  void plan_subtree(const Pending& root, TreePlan& tree) const {
    const Ranges children = choose_child_nodes(root.range, prims_.size(), width_, root.depth, 1);
    std::size_t index = add_children(root, children, tree);
    for (const PrimRange& range : children) plan_subtree({range, index++, root.depth + 1}, tree);
  }

  std::span<PrimRef> prims_;
  int width_;
  int threads_;
  std::vector<Pending> subtree_roots_;
  BvhPlan plan_;
};

}  // namespace

BvhPlan plan_bvh(std::span<PrimRef> prims, int width, int threads) {
  return Planner(prims, width, threads).plan();
}

}  // namespace mpitrace
