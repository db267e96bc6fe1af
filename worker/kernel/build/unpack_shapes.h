#pragma once

#include <span>
#include <vector>

#include "worker/kernel/build/prim_ref.h"
#include "worker/kernel/hull.h"

// Reads bounded shapes back from a brick's table, in the brick's space. Once a scene is packed, the
// records are all that is left of it.
namespace mpitrace {

Box bounds_of(const Vec4f* table, Ref shape);
Hull hull_of(const Vec4f* table, Ref shape);

// Makes a primitive for each of a run of records of one kind, which start `stride` bytes apart.
void make_prims(const Vec4f* table, Ref first, std::uint32_t stride, std::span<PrimRef> prims);

struct BvhChild {
  Box box;
  Ref ref;
};

// Returns the children of a node or leaf. A sphere's box is the same in either.
boost::container::static_vector<BvhChild, Bvh::kMaxWidth> children_of(const Geometry& geometry,
                                                                      int width, Ref parent);

// Returns each shape in the geometry's BVH once. Its nodes have up to `width` children.
std::vector<Ref> shapes_in(const Geometry& geometry, int width);

}  // namespace mpitrace
