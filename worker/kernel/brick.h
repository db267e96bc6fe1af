#pragma once

#include <array>

#include "common/scene/particles/packed_bricks.h"
#include "worker/kernel/geometry.h"

namespace mpitrace {

// Any hit on an opaque shape stops a shadow ray. The ray may pass through a transparent one.
enum Opacity : std::uint8_t { kOpaque, kTransparent };

// Bounded shapes that lie in one kernel space, and whose records fit into one table. Most scenes
// are one brick, and each instanced mesh is another. All of a mesh's shapes count as opaque.
struct Brick {
  struct Part {
    Bvh bvh;
    // These spheres are left out of the BVH.
    SharedSpan<Ref> unbounded;
    // This box, in the brick's space, holds all the part's shapes.
    Box box;

    bool empty() const { return bvh.nodes.empty() && unbounded.empty(); }
  };

  KernelSpace space;
  // geometry.h has a diagram of the table, whose field 0 is table[tag_fields].
  SharedSpan<Vec4f> table;
  std::size_t tag_fields = 0;
  std::size_t shapes = 0;
  // The index is an Opacity.
  std::array<Part, 2> parts;

  bool has_particles = false;
  bool has_single_sided = false;
  // A packed file has no table, and its BVH lies over these bricks, which a BrickCache loads. The
  // bytes are from serialize_packed_file().
  SharedSpan<PackedBrick> packed_bricks{};
  SharedSpan<char> packed_file{};

  Geometry geometry(Opacity opacity) const {
    return {table.data() + tag_fields, nullptr,       space,           &parts[opacity].bvh,
            parts[opacity].unbounded,  has_particles, has_single_sided};
  }
};

}  // namespace mpitrace
