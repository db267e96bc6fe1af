#include "worker/kernel/build/build_bvh.h"

#include "common/base/parallel_for.h"
#include "common/base/uninitialized_vector.h"
#include "worker/kernel/build/plan_bvh.h"

namespace mpitrace {
namespace {

struct Child {
  FloatBox box;
  Ref ref = kNoRef;
};

// Writes one TreePlan depth first, and finds the boxes from the bottom up.
struct TreeWriter {
  Child write(const NodePlan& node) {
    if (node.kind == NodePlan::Kind::kSubtree) return subtree_roots[node.first_child];
    return node.kind == NodePlan::Kind::kNode ? write_node(node) : write_leaf(node);
  }

  Child write_leaf(const NodePlan& node) {
    // Local copies stay in registers, whereas any write to the table might change a member.
    SphereCursor cursor = spheres;
    FloatBox box;
    for (const PrimRef& prim : prims.subspan(node.first_prim, node.prims)) {
      box.add(prim.box());
      cursor.write(prim);
    }
    cursor.table[cursor.next - 1].w *= -1;
    const Child leaf{box, std::exchange(spheres, cursor).next << kKindBits | kSphereLeafKind};
    kinds |= 1U << kSphereLeafKind | 1U << kSphereKind;
    return leaf;
  }

  Child write_node(const NodePlan& node) {
    float* slot = nodes + next_node * width * Bvh::kNodeArrays;
    const float* const slots_end = slot + width;
    Child written{{}, next_node++ << kKindBits | kNodeKind};
    const auto fill_slot = [&](const FloatBox& box, Ref ref) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        slot[2 * axis * width] = box.low[axis];
        slot[(2 * axis + 1) * width] = box.high[axis];
      }
      slot++ [Bvh::kBoxPlanes * width] = std::bit_cast<float>(ref);
    };
    const auto add = [&](const Child& child) {
      written.box.add(child.box);
      fill_slot(child.box.padded(), child.ref);
    };
    std::uint32_t next_prim = node.first_prim;
    const auto add_prims_before = [&](std::uint32_t end) {
      for (; next_prim != end; ++next_prim) {
        const PrimRef& prim = prims[next_prim];
        kinds |= 1U << (prim.ref() & kKindMask);
        add({prim.box(), prim.is_sphere() ? spheres.write(prim) : prim.ref()});
      }
    };
    for (const NodePlan& child :
         std::span(plan->nodes).subspan(node.first_child, node.child_nodes)) {
      add_prims_before(child.first_prim);
      add(write(child));
      next_prim += child.prims;
    }
    add_prims_before(node.first_prim + node.prims);
    while (slot != slots_end) fill_slot({}, kNoRef);
    return written;
  }

  const TreePlan* plan;
  std::span<const PrimRef> prims;
  std::span<const Child> subtree_roots;
  float* nodes;
  std::size_t width;
  SphereCursor spheres;
  Ref next_node = 0;
  unsigned kinds = 0;
};

}  // namespace

BoundedBvh build_bvh(std::span<PrimRef> prims, int width, int threads, SphereCursor& spheres) {
  if (prims.empty()) return {};
  const BvhPlan plan = plan_bvh(prims, width, threads);
  std::vector<Child> roots(plan.subtrees.size());
  std::vector<TreeWriter> writers;
  Ref node_count = 0;
  const auto add_writer = [&](const TreePlan& tree) {
    writers.push_back(
        {&tree, prims, roots, nullptr, static_cast<std::size_t>(width), spheres, node_count});
    node_count += tree.written_nodes;
    spheres.next += tree.written_spheres;
  };
  add_writer(plan.top);
  std::ranges::for_each(plan.subtrees, add_writer);
  UninitializedVector<float> nodes(std::size_t{node_count} * width * Bvh::kNodeArrays);
  for (TreeWriter& writer : writers) writer.nodes = nodes.data();

  constexpr std::size_t kMinPrimsForThreads = 1U << 15U;
  const bool is_large = prims.size() >= kMinPrimsForThreads;
  parallel_for(is_large ? threads : 1, roots.size(), 1, [&](std::size_t i) {
    // A copy keeps the threads' cursors off each other's cache lines.
    TreeWriter writer = writers[i + 1];
    const NodePlan& root = writer.plan->nodes[0];
    roots[i] = writer.write(root);
    writers[i + 1] = writer;
    if (is_large) release_pages(std::as_bytes(prims.subspan(root.first_prim, root.prims)));
  });
  const FloatBox box = writers[0].write(plan.top.nodes[0]).box;
  Bvh bvh{std::move(nodes)};
  for (const TreeWriter& writer : writers) {
    bvh.depth = std::max(bvh.depth, writer.plan->depth);
    bvh.kinds |= writer.kinds;
  }
  return {std::move(bvh), box};
}

Ref write_tree(const TreePlan& plan, std::span<const PrimRef> prims, int width, float* nodes,
               Ref first_node, SphereCursor& spheres) {
  TreeWriter writer{&plan, prims, {}, nodes, static_cast<std::size_t>(width), spheres, first_node};
  const Ref root = writer.write(plan.nodes[0]).ref;
  spheres = writer.spheres;
  return root;
}

}  // namespace mpitrace
