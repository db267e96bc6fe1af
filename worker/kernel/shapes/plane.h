#pragma once

#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// An infinite plane.
//
//   field  x, y, z      w
//   0      unit normal  offset
struct PlaneShape : FlatShape {
  using Source = Plane;
  static constexpr bool kBounded = false;

  static std::array<Vec4f, 1> pack(const Plane& plane, const KernelSpace& space) {
    return {space.plane(plane.normal, plane.point)};
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& record, const Rays& rays) {
    return intersect_plane(record, rays);
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
