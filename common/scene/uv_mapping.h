#pragma once

#include <algorithm>

#include "common/scene/bounds.h"

namespace mpitrace {

// How patterns lie on a shape: `map` takes its points to a space in which they are wrapped.
struct UvMapping {
  // A flat one has u = x and v = y. The others have u once around y, with its middle at -z; and v
  // from pole to pole, or v = y. A tube's ends are flat.
  enum class Wrap : std::uint32_t { kFlat, kSpherical, kCylindrical };

  Affine map;
  Wrap wrap = Wrap::kFlat;
};

// Upright and unmirrored as seen from the outside, in the scene's units.
inline UvMapping uv_mapping_of(const Plane& plane) {
  const auto [u, v] = cross_axes(-plane.normal);
  return {inverse({u, v, plane.normal, plane.point})};
}

inline UvMapping uv_mapping_of(const Triangle& triangle) {
  return uv_mapping_of(Plane{{}, unit(triangle.area_vector())});
}

// These have one tile.
inline UvMapping uv_mapping_of(const Disc& disc) {
  const auto [u, v] = cross_axes(-disc.normal);
  return {inverse({u * (2 * disc.radius), v * (2 * disc.radius), disc.normal,
                   disc.centre - (u + v) * disc.radius})};
}

inline UvMapping uv_mapping_of(const Quad& quad) {
  const Vec3 normal = unit(quad.area_vector());
  const Vec3 level = cross_axes(-normal).u;
  std::array<Vec3, 4> at = quad.corners;
  const auto levelness = [&](int corner) {
    return dot(unit(at[(corner + 3) % 4] - at[corner]), level);
  };
  int best = 0;
  for (int corner = 1; corner < 4; ++corner)
    best = levelness(corner) > levelness(best) ? corner : best;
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

inline UvMapping uv_mapping_of(const Tube& tube) {
  const auto [u, v] = cross_axes(tube.axis);
  return uv_mapping_of(Cone{{u * tube.radius, v * tube.radius, tube.axis, tube.point}});
}

}  // namespace mpitrace
