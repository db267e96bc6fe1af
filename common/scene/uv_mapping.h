#pragma once

#include <algorithm>

#include "common/scene/bounds.h"

namespace mpitrace {

// How a shape gets its UV coordinates: `map` transforms a point, and `wrap` derives u and v from
// the result. uv_mapping_of() returns each shape's default.
struct UvMapping {
  // kFlat has u = x and v = y. In the others, u goes once around the y axis and is 1/2 at -z.
  // kSpherical has v from pole to pole. kCylindrical has v = y, and maps the end caps flat.
  enum class Wrap : std::uint32_t { kFlat, kSpherical, kCylindrical };

  Affine map;
  Wrap wrap = Wrap::kFlat;
};

// The pattern is upright and unmirrored as seen from the outside. u and v are in the scene's units.
inline UvMapping uv_mapping_of(const Plane& plane) {
  const auto [u, v] = tangent_frame(-plane.normal);
  return {inverse({u, v, plane.normal, plane.point})};
}

inline UvMapping uv_mapping_of(const Triangle& triangle) {
  return uv_mapping_of(Plane{{}, unit(triangle.area_vector())});
}

// On each of the bounded shapes below, one repeat of a pattern covers the shape.
inline UvMapping uv_mapping_of(const Disc& disc) {
  const auto [u, v] = tangent_frame(-disc.normal);
  return {inverse({u * (2 * disc.radius), v * (2 * disc.radius), disc.normal,
                   disc.centre - (u + v) * disc.radius})};
}

inline UvMapping uv_mapping_of(const Quad& quad) {
  const Vec3 normal = unit(quad.area_vector());
  const Vec3 horizontal = tangent_frame(-normal).u;
  // The origin is the corner whose u edge is most nearly horizontal, so that the pattern is
  // upright.
  std::array<Vec3, 4> at = quad.corners;
  const auto alignment = [&](int corner) {
    return dot(unit(at[(corner + 3) % 4] - at[corner]), horizontal);
  };
  int best = 0;
  for (int corner = 1; corner < 4; ++corner)
    best = alignment(corner) > alignment(best) ? corner : best;
  std::rotate(at.begin(), at.begin() + best, at.end());
  return {inverse({at[3] - at[0], at[1] - at[0], normal, at[0]})};
}

inline UvMapping uv_mapping_of(const Ellipsoid& ellipsoid) {
  return {inverse(ellipsoid.to_world), UvMapping::Wrap::kSpherical};
}

inline UvMapping uv_mapping_of(const Sphere& sphere) {
  const double radius = sphere.radius;
  return uv_mapping_of(Ellipsoid{{{radius, 0, 0}, {0, radius, 0}, {0, 0, radius}, sphere.centre}});
}

inline UvMapping uv_mapping_of(const Cone& cone) {
  const auto& [x, y, z, base] = cone.to_world;
  return {inverse({x, z, -y, base}), UvMapping::Wrap::kCylindrical};
}

inline UvMapping uv_mapping_of(const Cylinder& cylinder) {
  return uv_mapping_of(Cone{cone_to_world(cylinder.base, cylinder.axis, cylinder.radius)});
}

inline UvMapping uv_mapping_of(const InfiniteCylinder& cylinder) {
  return uv_mapping_of(Cylinder{cylinder.point, cylinder.axis, cylinder.radius});
}

}  // namespace mpitrace
