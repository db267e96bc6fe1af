#pragma once

#include <cstdint>

#include "common/math/rgb.h"
#include "common/math/vec3.h"

namespace mpitrace {

// The kernel keeps shapes and materials as records of a few rows each.
struct alignas(16) Vec4f {
  float x, y, z, w;
};

inline Vec4f make_vec4f(Vec3 v, double w = 0) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z),
          static_cast<float>(w)};
}

inline Vec4f make_vec4f(Rgb colour, float w = 0) { return {colour.r, colour.g, colour.b, w}; }

// Names a shape or a BVH node. The low four bits are the kind. The rest are a node's number or the
// number of a shape's first row, which makes them its offset in bytes, and sorts shapes in file
// order.
using Ref = std::uint32_t;
inline constexpr unsigned kKindBits = 4;
inline constexpr Ref kKindMask = (1U << kKindBits) - 1;
inline constexpr Ref kNodeKind = 0;
inline constexpr Ref kSphereKind = 1;
inline constexpr Ref kRootNode = 0;
inline constexpr Ref kNoRef = ~Ref{0};
static_assert(sizeof(Vec4f) == 1U << kKindBits);

}  // namespace mpitrace
