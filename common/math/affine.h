#pragma once

#include "common/math/vec3.h"

namespace mpitrace {

// An affine map, given by where it sends the three axes and the origin.
struct Affine {
  Vec3 x{1, 0, 0};
  Vec3 y{0, 1, 0};
  Vec3 z{0, 0, 1};
  Vec3 origin;

  Vec3 vector(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
  Vec3 point(Vec3 p) const { return vector(p) + origin; }
  Vec3 row(int axis) const { return {x[axis], y[axis], z[axis]}; }
  double determinant() const { return dot(x, cross(y, z)); }
  bool operator==(const Affine&) const = default;
};

// Returns the map that applies b first and then a.
inline Affine operator*(const Affine& a, const Affine& b) {
  return {a.vector(b.x), a.vector(b.y), a.vector(b.z), a.point(b.origin)};
}

// Returns the rotation by `angle` radians, counter-clockwise as seen from the axis's tip in a
// right-handed space.
Affine rotation(Vec3 unit_axis, double angle);

// The determinant must not be zero.
Affine inverse(const Affine& map);

// Returns the inverse transpose, which transforms normals but does not preserve their lengths. The
// determinant must not be zero.
inline Affine map_for_normals(const Affine& map) {
  const Affine back = inverse(map);
  return {back.row(0), back.row(1), back.row(2), {}};
}

}  // namespace mpitrace
