// Builds the wide BVH top-down, a level at a time. A node is filled by splitting its largest child
// again and again, after Wald, Benthin and Boulos.
#include "worker/kernel/bvh.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <deque>

#include "common/base/parallel_for.h"

namespace mpitrace {
namespace {

constexpr int kMaxWidth = 16;
// From this depth on, only median splits are used, which reach single shapes by Bvh::kMaxDepth.
constexpr int kMaxSahDepth = 32;

using Ranges = boost::container::static_vector<PrimRange, kMaxWidth>;

// A node before it is written. The primitives of its range that are in no subtree are its direct
// children.
struct BuildNode {
  PrimRange range;
  std::uint32_t first_subtree = 0;
  std::uint32_t subtrees = 0;
};

// Removes from the range the primitives that fill much of its box, such as a floor, unless there
// are more than `max_count`. Returns how many it removed. Splitting by centres cannot isolate such
// a primitive, which would swell every box on the path down to it.
std::size_t set_aside_large_prims(PrimRange& range, std::size_t max_count) {
  const float large = range.box.half_area() / 4;
  const auto is_small = [&](const PrimRef& prim) { return prim.box().half_area() < large; };
  const std::size_t count = range.prims.size() - std::ranges::count_if(range.prims, is_small);
  if (count == 0 || count > max_count) return 0;
  std::partition(range.prims.begin(), range.prims.end(), is_small);
  range = enclose(range.prims.first(range.prims.size() - count));
  return count;
}

// Returns the ranges that become a node's child nodes, in the primitives' order.
Ranges choose_subtrees(PrimRange range, std::size_t width, bool use_sah) {
  if (range.prims.size() <= width) return {};
  std::size_t free_slots = width - 1;
  if (use_sah) free_slots -= set_aside_large_prims(range, width / 2);

  Ranges parts{range};
  const auto priority = [&](const PrimRange& part) {
    if (part.prims.size() <= width) return -1.0F;
    return use_sah ? part.box.half_area() : static_cast<float>(part.prims.size());
  };
  for (; free_slots > 0; --free_slots) {
    const auto next = std::ranges::max_element(parts, {}, priority);
    if (next->prims.size() <= width) break;
    const auto [near, far] = use_sah ? split_by_sah(*next) : split_at_median(*next);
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
  return parts;
}

// Appends the child nodes of the deepest level, which starts at build_nodes[first].
void split_next_level(std::deque<BuildNode>& build_nodes, std::size_t first, int width,
                      bool use_sah, int threads) {
  constexpr std::size_t kNodesPerPass = 4096;
  constexpr std::size_t kPrimsPerThread = 8192;
  const std::size_t end = build_nodes.size();
  std::vector<Ranges> below(std::min(kNodesPerPass, end - first));
  for (; first < end; first += kNodesPerPass) {
    const std::size_t count = std::min(kNodesPerPass, end - first);
    std::size_t prims = 0;
    for (std::size_t i = 0; i < count; ++i) prims += build_nodes[first + i].range.prims.size();
    parallel_for(threads, count, 1 + kPrimsPerThread * count / prims, [&](std::size_t i) {
      below[i] = choose_subtrees(build_nodes[first + i].range, width, use_sah);
    });
    for (std::size_t i = 0; i < count; ++i) {
      build_nodes[first + i].first_subtree = build_nodes.size();
      build_nodes[first + i].subtrees = below[i].size();
      for (const PrimRange& range : below[i]) build_nodes.push_back({range});
    }
  }
}

void write_node(const std::deque<BuildNode>& build_nodes, const BuildNode& build_node,
                std::size_t width, float* node) {
  std::size_t child = 0;
  const auto write_child = [&](const FloatBox& box, Ref ref) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      node[2 * axis * width + child] = box.low[axis];
      node[(2 * axis + 1) * width + child] = box.high[axis];
    }
    node[Bvh::kBoxPlanes * width + child++] = std::bit_cast<float>(ref);
  };
  const PrimRef* prim = build_node.range.prims.data();
  const auto write_prims_before = [&](const PrimRef* end) {
    for (; prim != end; ++prim) write_child(prim->box(), prim->ref());
  };
  for (Ref index = build_node.first_subtree; index < build_node.first_subtree + build_node.subtrees;
       ++index) {
    const PrimRange& subtree = build_nodes[index].range;
    write_prims_before(subtree.prims.data());
    write_child(subtree.box, index << kKindBits | kNodeKind);
    prim += subtree.prims.size();
  }
  write_prims_before(build_node.range.prims.data() + build_node.range.prims.size());
  while (child < width) write_child({}, kNoRef);
}

}  // namespace

Bvh build_bvh(UninitializedVector<PrimRef> prims, int width, int threads) {
  if (prims.empty()) return {};
  int depth = 0;
  std::deque<BuildNode> build_nodes{{enclose(prims)}};
  for (std::size_t first = 0; first < build_nodes.size(); ++depth) {
    const std::size_t next_first = build_nodes.size();
    split_next_level(build_nodes, first, width, depth < kMaxSahDepth, threads);
    first = next_first;
  }

  const std::size_t node_size = static_cast<std::size_t>(width) * Bvh::kNodeArrays;
  UninitializedVector<float> nodes(build_nodes.size() * node_size);
  constexpr std::size_t kGrain = 4096;
  parallel_for(threads, build_nodes.size(), kGrain, [&](std::size_t i) {
    write_node(build_nodes, build_nodes[i], width, &nodes[i * node_size]);
  });
  return {std::move(nodes), depth};
}

}  // namespace mpitrace
