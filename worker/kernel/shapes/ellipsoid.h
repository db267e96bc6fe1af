#pragma once

#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// In its own space: the unit sphere.
struct EllipsoidShape : SolidShape {
  using Source = Ellipsoid;

  static std::array<Row, 4> pack(const Ellipsoid& ellipsoid, const Frame& frame) {
    const auto [x, y, z] = frame.into(ellipsoid.placement);
    return {x, y, z, make_row(Vec3{}, max_abs(bounds(ellipsoid).size()) / 2 * frame.scale)};
  }

  template <class Record>
  HWY_INLINE static Crossing intersect(const Record& shape, const Rays& rays) {
    const OwnSpace space(shape);
    const Float3 from = space.point(rays.origin);
    const Float3 step = space.vector(rays.direction);
    const Float per_square = 1.0F / dot(step, step);
    const Float middle = -dot(from, step) * per_square;
    const Float3 closest = from + step * middle;
    return cross_chord(middle, (1.0F - dot(closest, closest)) * per_square);
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& shape, const Float3& point) {
    const OwnSpace space(shape);
    return {unit(space.normal_in_frame(space.point(point))), shape.row(3).w};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
