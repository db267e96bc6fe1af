#pragma once

#include <bit>

#include "common/base/shared_span.h"
#include "worker/kernel/bvh.h"
#include "worker/kernel/vec4f.h"

namespace mpitrace {

// The row before each shape's record: its colour, and the bits of its material's number.
inline constexpr int kAppearanceField = -1;
// The number's top bits are the UvMapping::Wrap, and whether the shape has a blend.
inline constexpr unsigned kWrapShift = 29;
inline constexpr std::uint32_t kVertexColoursBit = 1U << 31U;
inline constexpr std::uint32_t kMaterialMask = (1U << 24U) - 1;
// Before the paint come the map to its blend, if it has one, and before that the map to its chart,
// if its material has a pattern.
inline constexpr int kAffineFields = 3;

// Some shapes as the kernel wants them.
struct Geometry {
  // All of a stage's geometries have the same.
  SharedSpan<Vec4f> records;
  Bvh bvh;
  // Those that every ray is tested against: what has no bounds, and perhaps a few spheres.
  SharedSpan<Ref> unbounded;
  // Bit k is set if the BVH may hold a shape of kind k.
  unsigned bounded_kinds = 0;

  std::uint32_t material_of(Ref shape) const {
    return std::bit_cast<std::uint32_t>(records[(shape >> kKindBits) + kAppearanceField].w) &
           kMaterialMask;
  }
};

// A placement's record: the map from the kernel's space into its mesh's, then these two rows.
// Its colour, and the bits of its first material's number.
inline constexpr int kInstanceAppearanceField = 3;
// The bits of its mesh's number and of its object's, then its Surface::size.
inline constexpr int kInstanceNumbersField = 4;
// In the place of a placement's Ref.
inline constexpr Ref kNoInstance = 0;

// Meshes, and where they stand.
struct InstancedMeshes {
  std::vector<Geometry> meshes;
  SharedSpan<Vec4f> records;
};

}  // namespace mpitrace
