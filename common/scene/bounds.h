#pragma once

#include "common/math/box.h"
#include "common/scene/shapes.h"

// The tightest box around each kind of shape. Planes and tubes have none.
namespace mpitrace {

template <class Shape>
concept Bounded = !std::is_same_v<Shape, Plane> && !std::is_same_v<Shape, Tube>;

// Of a box that has been mapped.
inline Box bounds(const Box& box, const Affine& map) {
  const Vec3 half = box.size() * 0.5;
  const auto reach = [&](Vec3 row) { return dot(max(row, -row), half); };
  return Box::around(map.point(box.centre()),
                     {reach(map.row(0)), reach(map.row(1)), reach(map.row(2))});
}

// How far the ellipse with half-axes u and v reaches along x, y and z.
inline Vec3 ellipse_reach(Vec3 u, Vec3 v) {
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
  const auto [u, v] = cross_axes(disc.normal);
  return Box::around(disc.centre, ellipse_reach(u, v) * disc.radius);
}

inline Box bounds(const Cone& cone) {
  const Affine& map = cone.to_world;
  const Vec3 reach = ellipse_reach(map.x, map.y);
  return merge(Box::around(map.origin, reach),
               Box::around(map.origin + map.z, reach * cone.top_radius));
}

template <std::size_t N>
Box bounds(const Polygon<N>& polygon) {
  Box box{polygon.corners[0], polygon.corners[0]};
  for (const Vec3& corner : polygon.corners) box = merge(box, {corner, corner});
  return box;
}

}  // namespace mpitrace
