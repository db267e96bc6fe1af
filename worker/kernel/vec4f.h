#pragma once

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

// A reference to a BVH node or to a record.
//
//    31                              4 3      0
//   +---------------------------------+--------+
//   |              index              |  kind  |
//   +---------------------------------+--------+
//
// With kNodeKind, the index is a node's number. Any other kind is a type of shape (shapes/kinds.h),
// or an instance in a BVH of instances, and the index is that of the record's field 0 in its table.
// A field has 16 bytes, so clearing the kind gives the record's offset in bytes. Shapes' Refs sort
// in file order.
using Ref = std::uint32_t;
inline constexpr unsigned kKindBits = 4;
inline constexpr Ref kKindMask = (1U << kKindBits) - 1;
inline constexpr Ref kNodeKind = 0;
inline constexpr Ref kSphereKind = 1;
inline constexpr Ref kRootNode = 0;
inline constexpr Ref kNoRef = ~Ref{0};
static_assert(sizeof(Vec4f) == 1U << kKindBits);

}  // namespace mpitrace
