#pragma once

#include <span>

#include "worker/kernel/build/plan_bvh.h"

namespace mpitrace {

// The place for the next sphere in a brick's table.
struct SphereCursor {
  // This points at the table's field 0.
  Vec4f* table = nullptr;
  std::uint32_t next = 0;

  Ref write(const PrimRef& sphere) {
    const std::uint32_t offset = next << kKindBits;
    const SphereTag tag = sphere.sphere_tag();
    std::memcpy(reinterpret_cast<std::byte*>(table) + sphere_tag_offset(offset), &tag, sizeof tag);
    table[next++] = sphere.sphere();
    return offset | kSphereKind;
  }

  // The stream reads past the end of a BVH's last leaf.
  void write_padding() {
    std::fill_n(table + next, Bvh::kMaxWidth, Vec4f{});
    next += Bvh::kMaxWidth;
  }
};

struct BoundedBvh {
  Bvh bvh;
  FloatBox box;
};

// Builds a BVH whose nodes have up to `width` children, and writes the records of its spheres. The
// primitives' memory is given back on the way, so their values are lost.
BoundedBvh build_bvh(std::span<PrimRef> prims, int width, int threads, SphereCursor& spheres);

// Writes a tree without subtrees, whose nodes get the numbers from `first_node` on. Returns its
// root.
Ref write_tree(const TreePlan& plan, std::span<const PrimRef> prims, int width, float* nodes,
               Ref first_node, SphereCursor& spheres);

}  // namespace mpitrace
