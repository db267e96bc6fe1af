#pragma once

#include <bit>

#include "common/base/table.h"
#include "worker/kernel/bvh.h"
#include "worker/kernel/row.h"

namespace mpitrace {

// The row before each shape's record: its colour, and the bits of its material's number.
inline constexpr int kPaintRow = -1;
// The number's top bits are the Chart::Wrap, and whether the shape has a blend.
inline constexpr unsigned kWrapShift = 29;
inline constexpr std::uint32_t kBlendedBit = 1U << 31U;
inline constexpr std::uint32_t kMaterialMask = (1U << 24U) - 1;
// Before the paint come the map to its blend, if it has one, and before that the map to its chart,
// if its material has a pattern.
inline constexpr int kMapRows = 3;

// Some shapes as the kernel wants them.
struct Geometry {
  // All of a stage's geometries have the same.
  Table<Row> rows;
  Bvh bvh;
  // Those that every ray is tested against: what has no bounds, and perhaps a few spheres.
  Table<Ref> unbounded;
  // Bit k is set if the BVH may hold a shape of kind k.
  unsigned bounded_kinds = 0;

  std::uint32_t material_of(Ref shape) const {
    return std::bit_cast<std::uint32_t>(rows[(shape >> kKindBits) + kPaintRow].w) & kMaterialMask;
  }
};

// A placement's record: the map from the kernel's space into its mesh's, then these two rows.
// Its colour, and the bits of its first material's number.
inline constexpr int kPlacementPaintRow = 3;
// The bits of its mesh's number and of its object's, then its Surface::size.
inline constexpr int kPlacementNumbersRow = 4;
// In the place of a placement's Ref.
inline constexpr Ref kNotPlaced = 0;

// Meshes, and where they stand.
struct PlacedMeshes {
  std::vector<Geometry> meshes;
  Table<Row> rows;
};

}  // namespace mpitrace
