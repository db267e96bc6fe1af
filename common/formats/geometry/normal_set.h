#pragma once

#include <array>
#include <cstdint>

#include "common/scene/indexed_triangles.h"

namespace mpitrace {

// The side of a triangle, by its winding, that its normals are on.
enum class Facing : std::uint8_t { kNoNormals, kFront, kBack };

// The normals of a mesh's triangles. Both arrays have an element for each, or are empty.
struct NormalSet {
  UninitializedVector<CornerNormals> normals;
  UninitializedVector<Facing> facings;
};

// Corrects a triangle's `packed` normals, whose unpacked and finite values are `normals`. They are
// dropped if they all equal the geometric normal.
inline Facing sanitize_normals(Vec3 area_vector, const std::array<Vec3, 3>& normals,
                               CornerNormals& packed) {
  constexpr double kParallel = 1 - 1e-6;
  const bool is_back = dot(normals[0] + normals[1] + normals[2], area_vector) < 0;
  const Vec3 face = is_back ? -area_vector : area_vector;
  const double parallel_square = kParallel * kParallel * dot(face, face);
  bool is_flat = true;
  for (std::size_t i = 0; i < normals.size(); ++i) {
    const double along = dot(normals[i], face);
    if (along > 0) {
      is_flat = is_flat && along * along > parallel_square * dot(normals[i], normals[i]);
    } else {
      // A normal that points into the surface would give it a black spot.
      packed[i] = PackedNormal::of(face);
    }
  }
  if (is_flat) packed = {};
  return is_back ? Facing::kBack : Facing::kFront;
}

}  // namespace mpitrace
