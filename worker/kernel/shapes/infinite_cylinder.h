#pragma once

#include "worker/kernel/shapes/cylinder.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// An infinite cylinder. Its record is that of an open CylinderShape.
//
//   field  x, y, z                                         w
//   0      the axis's point nearest to the space's origin  radius
//   1      unit axis                                       -1
struct InfiniteCylinderShape : CylinderShape {
  using Source = InfiniteCylinder;
  static constexpr bool kBounded = false;

  static std::array<Vec4f, 2> pack(const InfiniteCylinder& cylinder, const KernelSpace& space) {
    const Vec3 point = space.point(cylinder.point);
    return {make_vec4f(point - cylinder.axis * dot(point, cylinder.axis),
                       cylinder.radius * space.scale),
            make_vec4f(cylinder.axis, -1)};
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& record, const Rays& rays) {
    const auto [base, radius] = record.field(0);
    const Float3 axis = record.field(1).xyz;
    const Float3 direction_across = cross(rays.direction, axis);
    const Float3 origin_across = cross(rays.origin - base, axis);
    const Float inv_square = 1.0F / dot(direction_across, direction_across);
    const Float middle = -dot(origin_across, direction_across) * inv_square;
    const Float3 closest = origin_across + direction_across * middle;
    return intersect_chord(middle, (radius * radius - dot(closest, closest)) * inv_square);
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
