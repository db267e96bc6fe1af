#include "common/math/affine.h"

#include "common/math/elementary.h"

namespace mpitrace {

// Applies Rodrigues' rotation formula to each axis.
Affine rotation(Vec3 unit_axis, double angle) {
  const double cosine = portable::cos(angle);
  const double sine = portable::sin(angle);
  const auto rotated = [&](Vec3 v) {
    const Vec3 along = unit_axis * dot(unit_axis, v);
    return along + (v - along) * cosine + cross(unit_axis, v) * sine;
  };
  return {rotated({1, 0, 0}), rotated({0, 1, 0}), rotated({0, 0, 1}), {}};
}

Affine inverse(const Affine& map) {
  const double determinant = map.determinant();
  const Affine transposed{cross(map.y, map.z) / determinant,
                          cross(map.z, map.x) / determinant,
                          cross(map.x, map.y) / determinant,
                          {}};
  Affine result{transposed.row(0), transposed.row(1), transposed.row(2), {}};
  result.origin = -result.vector(map.origin);
  return result;
}

}  // namespace mpitrace
