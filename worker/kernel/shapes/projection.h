#pragma once

#include "worker/kernel/rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Shears space along each ray, so that the ray becomes the point (0, 0) of a plane. A corner lands
// on the same spot whichever polygon it belongs to, so no ray slips between two that share it.
class Projection {
 public:
  struct Spot {
    Float x, y;
  };

  Projection() = default;

  HWY_INLINE explicit Projection(const Rays& rays) {
    const Float3& d = rays.direction;
    along_z_ = abs(d.z) >= max(abs(d.x), abs(d.y));
    along_x_ = and_not(abs(d.x) >= abs(d.y), along_z_);
    const Float per_depth = 1.0F / depth(d);
    shear_ = {select(along_x_, d.y, d.x) * per_depth, select(along_z_, d.y, d.z) * per_depth};
    origin_ = sheared(rays.origin);
  }

  HWY_INLINE Spot operator()(const Float3& point) const {
    const Spot spot = sheared(point);
    return {spot.x - origin_.x, spot.y - origin_.y};
  }

  // The coordinate in which the ray moves fastest.
  HWY_INLINE Float depth(const Float3& v) const {
    return select(along_z_, v.z, select(along_x_, v.x, v.y));
  }

 private:
  HWY_INLINE Spot sheared(const Float3& v) const {
    const Float deep = depth(v);
    return {select(along_x_, v.y, v.x) - shear_.x * deep,
            select(along_z_, v.y, v.z) - shear_.y * deep};
  }

  Spot shear_;
  Spot origin_;
  Mask along_x_;
  Mask along_z_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
