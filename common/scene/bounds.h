#pragma once

#include "common/math/box.h"
#include "common/scene/shapes.h"

// bounds() returns the tightest axis-aligned box around a shape. Planes and infinite cylinders
// have none.
namespace mpitrace {

template <class Shape>
concept Bounded = !std::is_same_v<Shape, Plane> && !std::is_same_v<Shape, InfiniteCylinder>;

// Returns the bounds of `box` after it is transformed by `map`.
inline Box bounds(const Box& box, const Affine& map) {
  const Vec3 half = box.size() * 0.5;
  const auto half_extent = [&](Vec3 row) { return dot(max(row, -row), half); };
  return Box::around(map.point(box.centre()),
                     {half_extent(map.row(0)), half_extent(map.row(1)), half_extent(map.row(2))});
}

// Returns how far the ellipse with half-axes u and v extends from its centre along x, y and z.
inline Vec3 ellipse_half_extent(Vec3 u, Vec3 v) {
  return {length({u.x, v.x, 0}), length({u.y, v.y, 0}), length({u.z, v.z, 0})};
}

inline Box bounds(const Sphere& sphere) {
  return Box::around(sphere.centre, Vec3{1, 1, 1} * sphere.radius);
}

inline Box bounds(const Ellipsoid& ellipsoid) {
  const Affine& map = ellipsoid.to_world;
  return Box::around(map.origin, {length(map.row(0)), length(map.row(1)), length(map.row(2))});
}

inline Box bounds(const Disc& disc) {
  const auto [u, v] = tangent_frame(disc.normal);
  return Box::around(disc.centre, ellipse_half_extent(u, v) * disc.radius);
}

inline Box bounds(const Cuboid& cuboid) {
  return bounds(Box::around({}, {1, 1, 1}), cuboid.to_world);
}

inline Box bounds(const Cylinder& cylinder) {
  const Vec3 axis = unit(cylinder.axis);
  const Vec3 half_extent =
      Vec3{length({0, axis.y, axis.z}), length({axis.x, 0, axis.z}), length({axis.x, axis.y, 0})} *
      cylinder.radius;
  return merge(Box::around(cylinder.base, half_extent),
               Box::around(cylinder.base + cylinder.axis, half_extent));
}

inline Box bounds(const Cone& cone) {
  const Affine& map = cone.to_world;
  const Vec3 half_extent = ellipse_half_extent(map.x, map.y);
  return merge(Box::around(map.origin, half_extent),
               Box::around(map.origin + map.z, half_extent * cone.top_radius));
}

template <std::size_t N>
Box bounds(const Polygon<N>& polygon) {
  Box box{polygon.corners[0], polygon.corners[0]};
  for (const Vec3& corner : polygon.corners) box = merge(box, {corner, corner});
  return box;
}

}  // namespace mpitrace
