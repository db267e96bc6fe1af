#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "common/base/uninitialized_vector.h"
#include "common/math/rgb.h"
#include "common/scene/shapes.h"

namespace mpitrace {

// A direction in the octahedral encoding of Meyer et al., which errs by under 0.004 degrees. The
// low half holds x and the high half y, each times kScale and plus kBias.
struct PackedNormal {
  static constexpr int kScale = 32767;
  static constexpr int kBias = 32768;

  // 0 stands for no normal.
  std::uint32_t bits = 0;

  // The vector may have any finite length, and the zero vector gives no normal.
  static PackedNormal of(Vec3 normal) {
    const double sum = std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z);
    if (sum == 0) return {};
    const Vec3 at = folded({normal.x / sum, normal.y / sum, normal.z});
    const auto half = [](double value) {
      return static_cast<std::uint32_t>(value * kScale + (kBias + 0.5));
    };
    return {half(at.x) | half(at.y) << 16U};
  }

  // Returns a vector of about unit length, or the zero vector for no normal.
  Vec3 direction() const {
    if (bits == 0) return {};
    const double x = (static_cast<double>(bits & 0xffffU) - kBias) / kScale;
    const double y = (static_cast<double>(bits >> 16U) - kBias) / kScale;
    return folded({x, y, 1 - std::abs(x) - std::abs(y)});
  }

  bool operator==(const PackedNormal&) const = default;

 private:
  // Folds the octahedron's lower half over its upper half's edges, or back.
  static Vec3 folded(Vec3 at) {
    if (at.z >= 0) return at;
    return {std::copysign(1 - std::abs(at.y), at.x), std::copysign(1 - std::abs(at.x), at.y), at.z};
  }
};

// The normals that are interpolated over a triangle. A corner without one has the geometric normal.
using CornerNormals = std::array<PackedNormal, 3>;

// Texture coordinates. A triangle whose first corner has none gets the default of uv_mapping.h.
struct Uv {
  float u = std::numeric_limits<float>::quiet_NaN();
  float v = std::numeric_limits<float>::quiet_NaN();
};

// Triangles that share their vertices. Each has an area.
struct IndexedTriangles {
  struct Face {
    std::array<std::uint32_t, 3> vertices;
    // These two are as in ShapeTag.
    std::uint32_t id;
    std::uint32_t appearance;
  };

  UninitializedVector<Vec3> points;
  // These two are empty, or have an element for each point. A vertex's colour multiplies the
  // appearance's.
  UninitializedVector<Rgb> colours;
  UninitializedVector<Uv> uvs;
  UninitializedVector<Face> faces;
  // A set has an element for each face, or is empty if all are flat. Only a mesh has several sets,
  // among which its instances choose.
  std::vector<UninitializedVector<CornerNormals>> normal_sets{1};

  Triangle triangle(const Face& face) const {
    return {{points[face.vertices[0]], points[face.vertices[1]], points[face.vertices[2]]}};
  }
};

}  // namespace mpitrace
