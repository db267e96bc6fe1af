#pragma once

#include "worker/kernel/shapes/cone.h"
#include "worker/kernel/shapes/ellipsoid.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A cone that is squashed askew to its own axes, which one map in floats would blur. Rays go into
// the space of its principal axes, move up to it there, and are then turned by rows 4 to 6.
struct ShearedConeShape : ConeShape {
  static bool takes(const Cone& cone, const KernelSpace& /*space*/) {
    const auto& [x, y, z, base] = cone.placement;
    return std::abs(cone.placement.determinant()) < 0.25 * length(x) * length(y) * length(z);
  }

  static std::array<Row, 7> pack(const Cone& cone, const KernelSpace& space) {
    const Affine principal = with_principal_axes(cone.placement);
    const auto [x, y, z] = space.into(principal);
    const auto [u, v, w] = map_rows(inverse(cone.placement) * principal);
    return {x, y, z, ConeShape::pack(cone, space)[3], u, v, w};
  }

  template <class Record>
  HWY_INLINE static Crossing intersect(const Record& shape, const Rays& rays) {
    const OwnSpace space(shape);
    const Float3 step = space.vector(rays.direction);
    const Approach near(space.point(rays.origin), step);
    return cross_in_own_space(turned(shape, near.point), turned(shape, step), shape.row(3).xyz,
                              near.distance);
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& shape, const Float3& point) {
    const OwnSpace space(shape);
    return surface_at(turned(shape, space.point(point)), shape.row(3).xyz,
                      [&](const Float3& own) MPITRACE_INLINE_LAMBDA {
                        return space.outer_normal(shape.row(4).xyz * own.x +
                                                  shape.row(5).xyz * own.y +
                                                  shape.row(6).xyz * own.z);
                      });
  }

 private:
  template <class Record>
  HWY_INLINE static Float3 turned(const Record& shape, const Float3& way) {
    return {dot(shape.row(4).xyz, way), dot(shape.row(5).xyz, way), dot(shape.row(6).xyz, way)};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
