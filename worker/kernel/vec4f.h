#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "common/math/rgb.h"
#include "common/math/vec3.h"

namespace mpitrace {

// One field of a record. The kernel keeps each shape, instance and material as a few fields.
struct alignas(16) Vec4f {
  float x, y, z, w;
};

inline Vec4f make_vec4f(Vec3 v, double w = 0) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z),
          static_cast<float>(w)};
}

inline Vec4f make_vec4f(Rgb colour, float w = 0) { return {colour.r, colour.g, colour.b, w}; }

inline Vec3 xyz_of(const Vec4f& field) { return {field.x, field.y, field.z}; }

// Returns a field of four integers.
inline Vec4f make_words(const std::array<std::uint32_t, 4>& words) {
  return std::bit_cast<Vec4f>(words);
}

// A reference to a BVH node or to a record.
//
//    31                              4 3      0
//   +---------------------------------+--------+
//   |              index              |  kind  |
//   +---------------------------------+--------+
//
// With kNodeKind, the index is a node's number. Any other kind is a type of shape (shapes/kinds.h),
// a leaf of spheres, or an instance in a BVH of instances, and the index is that of the record's
// field 0 in its table. A field has 16 bytes, so clearing the kind gives the record's offset in
// bytes.
using Ref = std::uint32_t;
inline constexpr unsigned kKindBits = 4;
inline constexpr Ref kKindMask = (1U << kKindBits) - 1;
inline constexpr Ref kNodeKind = 0;
inline constexpr Ref kSphereKind = 1;
inline constexpr Ref kMeshTriangleKind = 2;
// The shapes' kinds from this one on are those of loose shapes (see loose_shapes.h).
inline constexpr Ref kFirstLooseKind = 11;
inline constexpr Ref kLooseSphereKind = 12;
// No BVH holds a loose shape, so there these kinds mean a brick of a packed file, by its number,
// a node above such bricks, and an instance. All rays take that node's children front to back, lest
// they load a brick behind what they hit.
inline constexpr Ref kPackedBrickKind = kFirstLooseKind;
inline constexpr Ref kPackedNodeKind = kFirstLooseKind + 1;
inline constexpr Ref kInstanceKind = kFirstLooseKind + 2;
inline constexpr Ref kSphereLeafKind = 14;
inline constexpr Ref kRootNode = 0;
inline constexpr Ref kNoRef = ~Ref{0};
static_assert(sizeof(Vec4f) == 1U << kKindBits);

constexpr bool has_children(Ref ref) {
  return (ref & kKindMask) == kNodeKind || (ref & kKindMask) == kSphereLeafKind;
}

}  // namespace mpitrace
