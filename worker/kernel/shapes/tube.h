#pragma once

#include "worker/kernel/shapes/cylinder.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// An open cylinder's record, with the base nearest to the kernel's origin.
struct TubeShape : CylinderShape {
  using Source = Tube;
  static constexpr bool kBounded = false;

  static bool takes(const Tube& /*tube*/, const KernelSpace& /*space*/) { return true; }

  static std::array<Vec4f, 2> pack(const Tube& tube, const KernelSpace& space) {
    const Vec3 point = space.point(tube.point);
    return {make_vec4f(point - tube.axis * dot(point, tube.axis), tube.radius * space.scale),
            make_vec4f(tube.axis, -1)};
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& shape, const Rays& rays) {
    const auto [base, radius] = shape.field(0);
    const Float3 axis = shape.field(1).xyz;
    const Float3 step = cross(rays.direction, axis);
    const Float3 aside = cross(rays.origin - base, axis);
    const Float per_square = 1.0F / dot(step, step);
    const Float middle = -dot(aside, step) * per_square;
    const Float3 closest = aside + step * middle;
    return intersect_chord(middle, (radius * radius - dot(closest, closest)) * per_square);
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
