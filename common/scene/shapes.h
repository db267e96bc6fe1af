#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "common/math/affine.h"
#include "common/math/vec3.h"

// Shapes are broadcast as raw bytes, so none may contain padding. That is why enums have 64 bits.
namespace mpitrace {

// A shape's position in file order, from 0. Of two shapes at the same distance, the earlier one is
// seen.
using ShapeId = std::uint64_t;

struct Sphere {
  Vec3 centre;
  double radius = 0;
};

// The unit sphere, transformed by `to_world`.
struct Ellipsoid {
  Affine to_world;
};

// The normal has unit length, here and in Disc. It points to the outside, which matters only for
// refraction.
struct Plane {
  Vec3 point;
  Vec3 normal;
};

struct Disc {
  Vec3 centre;
  Vec3 normal;
  double radius = 0;
  double hole_radius = 0;
};

enum class Ends : std::uint64_t { kOpen, kCapped };

// A right circular cylinder from `base` to base + axis.
struct Cylinder {
  Vec3 base;
  Vec3 axis;
  double radius = 0;
  Ends ends = Ends::kCapped;
};

// In object space, a cone runs from radius 1 at z = 0 to `top_radius` at z = 1.
struct Cone {
  Affine to_world;
  double top_radius = 1;
  Ends ends = Ends::kCapped;
};

// Returns the object-to-world transform of a cone whose base is a circle of `radius` around `base`,
// and whose top is at base + axis.
inline Affine cone_to_world(Vec3 base, Vec3 axis, double radius) {
  if (axis == Vec3{}) return {{}, {}, {}, base};
  const auto [u, v] = tangent_frame(unit(axis));
  return {u * radius, v * radius, axis, base};
}

// The cube from -1 to 1, transformed by `to_world`, whose axes are orthogonal.
struct Cuboid {
  Affine to_world;
};

// An infinite cylinder. The axis has unit length.
struct InfiniteCylinder {
  Vec3 point;
  Vec3 axis;
  double radius = 0;
};

// A planar, convex polygon. area_vector() points to the outside.
template <std::size_t N>
struct Polygon {
  std::array<Vec3, N> corners;

  // Returns a normal whose length is twice the polygon's area.
  Vec3 area_vector() const { return cross(corners[2] - corners[0], corners[N - 1] - corners[1]); }
};

template <>
inline Vec3 Polygon<3>::area_vector() const {
  return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

using Triangle = Polygon<3>;
using Quad = Polygon<4>;

inline std::array<Quad, 6> faces_of(const Cuboid& cuboid) {
  const auto& [x, y, z, centre] = cuboid.to_world;
  const std::array axes = {x, y, z};
  std::array<Quad, 6> faces;
  for (int face = 0; face < 6; ++face) {
    const double side = face % 2 == 0 ? 1 : -1;
    const Vec3 out = axes[face / 2] * side;
    const Vec3 u = axes[(face / 2 + 1) % 3];
    const Vec3 v = axes[(face / 2 + 2) % 3] * (cuboid.to_world.determinant() < 0 ? -side : side);
    faces[face] = {
        {centre + out - u - v, centre + out + u - v, centre + out + u + v, centre + out - u + v}};
  }
  return faces;
}

}  // namespace mpitrace
