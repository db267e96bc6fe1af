#pragma once

#include <vector>

#include "common/scene/shape_blocks.h"
#include "worker/kernel/build/prim_ref.h"

namespace mpitrace {

// A set of materials, as a flag for each. It is empty if it has none.
struct MaterialSet {
  std::vector<bool> flags;

  bool empty() const { return flags.empty(); }
  bool contains(std::uint32_t material) const { return material < flags.size() && flags[material]; }
};

// Shapes packed into records, before a BVH is built over them.
struct PackedShapes {
  // geometry.h has a diagram of the table, whose field 0 is table[tag_fields]. It has room for the
  // spheres and their tags, which are still to be written, and for kSpareSpheres more.
  static constexpr std::size_t kSpareSpheres = std::size_t{2} * Bvh::kMaxWidth;
  UninitializedVector<Vec4f> table;
  std::size_t tag_fields = 0;
  // There is one primitive for each shape, and the spheres come first.
  UninitializedVector<PrimRef> prims;
  std::size_t spheres = 0;
};

// Returns how many bytes the block's bounded shapes take from field 0 of a table on.
std::size_t packed_bytes(const ShapeBlock& block, const MaterialSet& patterned);

// Packs the blocks' bounded shapes, and frees each block as soon as it can.
PackedShapes pack_shapes(std::vector<ShapeBlock> blocks, const KernelSpace& space,
                         const MaterialSet& patterned, const MaterialSet& single_sided,
                         int threads);

}  // namespace mpitrace
