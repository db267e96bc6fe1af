#pragma once

#include <cstring>
#include <span>
#include <tuple>
#include <utility>

#include "common/base/uninitialized_vector.h"
#include "worker/kernel/bvh.h"
#include "worker/kernel/kernel_space.h"

namespace mpitrace {

// A brick's record table. Refs and the offsets in records count bytes from field 0.
//
//          +--------------------+
//     ..-1 | spheres' tags      |  8 bytes each, in reverse order: appearance's offset, id
//          +--------------------+
//      0.. | spheres            |  in the order of the BVH's leaves
//          +--------------------+
//          | for each block of  |  its appearances, its vertices (shapes/mesh_triangle.h), and
//          | the scene's shapes |  its other shapes' records
//          +--------------------+
//
// The Ref of any shape but a sphere or a mesh triangle points at field 0 of this:
//
//          +--------------------+
//   -4..-2 | UV map             |  only if a material in the block has a pattern
//          +--------------------+
//       -1 | tag                |  0, UvMapping::Wrap, id, appearance's offset
//          +--------------------+
//      0.. | the record         |  the shape's file in shapes/ has a diagram of it
//          +--------------------+
//
// The UV map is affine (see pack_affine()), and takes a hit point to the space in which its wrap
// applies. An id is a ShapeId modulo 2^32. An appearance is one field: the colour in x, y and z,
// and in w the material's number with these flags: for a block whose vertices have colours, for one
// whose vertices have VertexExtras, and for a single-sided material.
inline constexpr int kTagField = -1;
inline constexpr std::uint32_t kVertexColoursBit = 1U << 31U;
inline constexpr std::uint32_t kVertexExtrasBit = 1U << 30U;
inline constexpr std::uint32_t kSingleSidedBit = 1U << 29U;
inline constexpr std::uint32_t kMaterialMask = (1U << 24U) - 1;
// An extended material's record (shade/material_records.h) has two to this power of fields.
inline constexpr int kExtendedFieldsLog2 = 3;
// A surface of optical depth d lets 2^-d of the light through, and none from the maximum on. Each
// depth is a multiple of the step, so floats hold all sums up to the maximum exactly.
inline constexpr float kMaxOpticalDepth = 32;
inline constexpr float kOpticalDepthStep = kMaxOpticalDepth * 0x1p-24F;
// A packed affine map has this many fields.
inline constexpr int kAffineFields = 3;
inline constexpr int kUvMapField = kTagField - kAffineFields;

struct SphereTag {
  std::uint32_t appearance;
  std::uint32_t id;
};

// Returns the distance in bytes from field 0 to the tag of the sphere at `offset`.
constexpr std::ptrdiff_t sphere_tag_offset(std::uint32_t offset) {
  return -static_cast<std::ptrdiff_t>(offset / 2 + sizeof(SphereTag));
}

// Returns how many fields the tags of so many spheres take. Field 0 then starts a cache line.
constexpr std::size_t tag_fields_for(std::size_t spheres) {
  return (spheres * sizeof(SphereTag) / kCacheLine + 1) * (kCacheLine / sizeof(Vec4f));
}

// Returns the integer that lies `bytes` from the table's field 0.
inline std::uint32_t word_at(const Vec4f* table, std::ptrdiff_t bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, reinterpret_cast<const std::byte*>(table) + bytes, sizeof word);
  return word;
}

inline std::uint32_t material_at(const Vec4f* table, std::uint32_t appearance) {
  return std::bit_cast<std::uint32_t>(table[appearance >> kKindBits].w) & kMaterialMask;
}

// Returns a particle's colour, which its tag holds in place of an id, as 0xRRGGBB.
inline std::uint32_t particle_colour(const Vec4f* table, Ref particle) {
  return word_at(table, sphere_tag_offset(particle & ~kKindMask) + 4);
}

// Of particles at one distance, the one with the least key is seen.
inline auto particle_key(const Vec4f* table, Ref particle) {
  const Vec4f& sphere = table[particle >> kKindBits];
  return std::tuple(sphere.x, sphere.y, sphere.z, std::abs(sphere.w),
                    particle_colour(table, particle));
}

class BrickPins;

// The padding of a ray's origin in a stream (see kBoxPadding).
struct RayPadding {
  float scale = kBoxPadding;
  float bias = 0;

  float at(float largest_coordinate) const { return largest_coordinate * scale + bias; }
};

// Either the opaque or the transparent shapes that are traced together, with the BVH over them. It
// owns nothing.
struct Geometry {
  // This points at field 0 of the brick's table.
  const Vec4f* records = nullptr;
  // The records of loose shapes are in this table instead.
  const Vec4f* loose_records = nullptr;
  KernelSpace space{};
  const Bvh* bvh = &kEmptyBvh;
  // Every ray is tested against these shapes, which are not in the BVH: the loose shapes, and the
  // transparent spheres if they are few and no other bounded shape is transparent.
  std::span<const Ref> unbounded{};
  // If this is set, all the shapes are particles.
  bool has_particles = false;
  // If this is set, some triangles are single-sided.
  bool has_single_sided = false;
  // If this is set, closest-hit queries are for shadow rays, as the other queries always are.
  bool traces_shadows = false;
  // This is set if the BVH has children of kPackedBrickKind. It belongs to one thread.
  BrickPins* pins = nullptr;
  // These two are set if any material has clip planes. `clip_ranges` points at a field of material
  // 0's extended record, whose z and w are the index of its first plane and the number of its
  // planes. A plane n.x = d is stored as (n, d).
  const Vec4f* clip_ranges = nullptr;
  const Vec4f* clip_planes = nullptr;
  RayPadding ray_padding{};

  Ref root() const { return pins != nullptr ? kRootNode | kPackedNodeKind : kRootNode; }

  const Vec4f* table_of(Ref shape) const {
    return (shape & kKindMask) >= kFirstLooseKind ? loose_records : records;
  }

  std::uint32_t material_of(Ref shape) const {
    const Vec4f* table = table_of(shape);
    const std::uint32_t offset = shape & ~kKindMask;
    const bool is_sphere = (shape & kKindMask) == kSphereKind;
    return material_at(table, word_at(table, is_sphere ? sphere_tag_offset(offset) : offset - 4L));
  }

  std::uint32_t id_of(Ref shape) const {
    const std::uint32_t offset = shape & ~kKindMask;
    if ((shape & kKindMask) == kSphereKind) return word_at(records, sphere_tag_offset(offset) + 4);
    return word_at(table_of(shape),
                   offset + ((shape & kKindMask) == kMeshTriangleKind ? 28L : -8L));
  }

  // Returns whether `shape` wins a tie with `other`, which may be kNoRef: whether it comes first in
  // the file. Only the faces of a patterned cuboid share an id.
  bool is_before(Ref shape, Ref other) const {
    if (other == kNoRef) return true;
    if (has_particles) return particle_key(records, shape) < particle_key(records, other);
    return std::pair(id_of(shape), shape) < std::pair(id_of(other), other);
  }
};

}  // namespace mpitrace
