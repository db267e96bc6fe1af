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

// A tangent as a PackedNormal, whose lowest bit is set if the bitangent is -cross(normal, tangent).
struct PackedTangent {
  // 0 stands for no tangent.
  std::uint32_t bits = 0;

  static PackedTangent of(Vec3 tangent, bool is_left_handed) {
    const std::uint32_t direction = PackedNormal::of(tangent).bits;
    return {direction == 0 ? 0 : (direction & ~1U) | (is_left_handed ? 1U : 0U)};
  }

  Vec3 direction() const { return PackedNormal{bits}.direction(); }
  bool is_left_handed() const { return (bits & 1U) != 0; }
};

// The attributes that only some models' vertices have.
struct VertexExtras {
  Uv second_uv{0, 0};
  float alpha = 1;
  // Without this, a normal map's tangents follow from the texture coordinates.
  PackedTangent tangent;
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
  // These three are empty, or have an element for each point. A vertex's colour multiplies the
  // appearance's.
  UninitializedVector<Rgb> colours;
  UninitializedVector<Uv> uvs;
  UninitializedVector<VertexExtras> extras;
  UninitializedVector<Face> faces;
  // A set has an element for each face, or is empty if all are flat. Only a mesh has several sets,
  // among which its instances choose.
  std::vector<UninitializedVector<CornerNormals>> normal_sets{1};

  Triangle triangle(const Face& face) const {
    return {{points[face.vertices[0]], points[face.vertices[1]], points[face.vertices[2]]}};
  }
};

}  // namespace mpitrace
