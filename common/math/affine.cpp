#include "common/math/affine.h"

namespace mpitrace {

Affine rotation(Vec3 unit_axis, double angle) {
  const auto turned = [&](Vec3 v) {
    const Vec3 along = unit_axis * dot(unit_axis, v);
    return along + (v - along) * std::cos(angle) + cross(unit_axis, v) * std::sin(angle);
  };
  return {turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1}), {}};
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
