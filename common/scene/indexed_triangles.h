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

// A direction, as its stereographic projection (x, y) onto the unit disc from the farther of the
// poles -z and +z. It errs by under 0.005 degrees, and unpacks without a square root.
//
//    31    30                16 15                 0
//   +-----+--------------------+--------------------+
//   | z<0 | (y + 1) kYScale + 1| (x + 1) kXScale + 1|
//   +-----+--------------------+--------------------+
struct PackedNormal {
  static constexpr int kXScale = 32767;
  static constexpr int kYScale = 16383;

  // 0 stands for no normal.
  std::uint32_t bits = 0;

  // The vector may have any finite length, and the zero vector gives no normal.
  static PackedNormal of(Vec3 normal) {
    if (normal == Vec3{}) return {};
    if (!std::isnormal(dot(normal, normal))) normal = unit(normal);
    const double shrink = 1 / (length(normal) + std::abs(normal.z));
    const auto code = [&](double value, int scale) {
      return static_cast<std::uint32_t>((value * shrink + 1) * scale + 1.5);
    };
    return {code(normal.x, kXScale) | code(normal.y, kYScale) << 16U |
            (normal.z < 0 ? 1U << 31U : 0)};
  }

  // Returns a unit vector, or the zero vector for no normal.
  Vec3 direction() const {
    if (bits == 0) return {};
    const double x = (static_cast<double>(bits & 0xffffU) - (kXScale + 1)) / kXScale;
    const double y = (static_cast<double>(bits >> 16U & 0x7fffU) - (kYScale + 1)) / kYScale;
    const double square = x * x + y * y;
    return Vec3{2 * x, 2 * y, bits >> 31U == 0 ? 1 - square : square - 1} * (1 / (1 + square));
  }

  bool operator==(const PackedNormal&) const = default;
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
