#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "common/math/affine.h"
#include "common/math/vec3.h"

// Shapes are broadcast as raw bytes, so none may contain padding. That is why ids and enums have 64
// bits.
namespace mpitrace {

// A shape's position in file order, from 0. It indexes Scene::appearances, and of two shapes at the
// same distance the earlier one is seen.
using ShapeId = std::uint64_t;

struct Sphere {
  Vec3 centre;
  double radius = 0;
  ShapeId id = 0;
};

// The unit sphere, transformed by `to_world`.
struct Ellipsoid {
  Affine to_world;
  ShapeId id = 0;
};

// The normal has unit length, here and in Disc. It points to the outside, which matters only for
// refraction.
struct Plane {
  Vec3 point;
  Vec3 normal;
  ShapeId id = 0;
};

struct Disc {
  Vec3 centre;
  Vec3 normal;
  double radius = 0;
  double hole_radius = 0;
  ShapeId id = 0;
};

enum class Ends : std::uint64_t { kOpen, kCapped };

// In object space, a cone runs from radius 1 at z = 0 to `top_radius` at z = 1. A cylinder is a
// cone whose `top_radius` is 1.
struct Cone {
  Affine to_world;
  double top_radius = 1;
  Ends ends = Ends::kCapped;
  ShapeId id = 0;
};

// An infinite cylinder. The axis has unit length.
struct InfiniteCylinder {
  Vec3 point;
  Vec3 axis;
  double radius = 0;
  ShapeId id = 0;
};

// A planar, convex polygon. area_vector() points to the outside.
template <std::size_t N>
struct Polygon {
  std::array<Vec3, N> corners;
  ShapeId id = 0;

  // Returns a normal whose length is twice the polygon's area.
  Vec3 area_vector() const { return cross(corners[2] - corners[0], corners[N - 1] - corners[1]); }
};

template <>
inline Vec3 Polygon<3>::area_vector() const {
  return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

using Triangle = Polygon<3>;
using Quad = Polygon<4>;

// A triangle that is shaded by interpolating its vertex normals, which may have any length.
struct SmoothTriangle : Triangle {
  std::array<Vec3, 3> normals;
};

using ShapeLists =
    std::tuple<std::vector<Sphere>, std::vector<Ellipsoid>, std::vector<Plane>, std::vector<Disc>,
               std::vector<Cone>, std::vector<Triangle>, std::vector<Quad>,
               std::vector<SmoothTriangle>, std::vector<InfiniteCylinder>>;

}  // namespace mpitrace
