#pragma once

#include "worker/kernel/rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The axis of a vector's largest component. The two axes across it keep the order x, y, z.
class MainAxis {
 public:
  MainAxis() = default;

  HWY_INLINE explicit MainAxis(const Float3& v)
      : is_z_(abs(v.z) >= max(abs(v.x), abs(v.y))), is_x_(and_not(abs(v.x) >= abs(v.y), is_z_)) {}

  HWY_INLINE Mask is_x() const { return is_x_; }
  HWY_INLINE Mask is_z() const { return is_z_; }
  HWY_INLINE Uint number() const { return select(is_z_, 2U, select(is_x_, Uint(0), 1U)); }
  HWY_INLINE Float along(const Float3& v) const {
    return select(is_z_, v.z, select(is_x_, v.x, v.y));
  }
  HWY_INLINE Float first_across(const Float3& v) const { return select(is_x_, v.y, v.x); }
  HWY_INLINE Float second_across(const Float3& v) const { return select(is_z_, v.y, v.z); }

 private:
  Mask is_z_;
  Mask is_x_;
};

// The transformation of Woop, Benthin and Wald's watertight test. It shears space along each ray,
// so that the ray becomes the point (0, 0) of a plane. A corner lands on the same point whichever
// polygon it belongs to, so no ray slips between two polygons that share an edge.
class RayShear {
 public:
  struct Point {
    Float x, y;
  };

  RayShear() = default;

  HWY_INLINE explicit RayShear(const Rays& rays) : axis_(rays.direction) {
    const Float3& d = rays.direction;
    const Float inv_depth = 1.0F / depth(d);
    shear_ = {axis_.first_across(d) * inv_depth, axis_.second_across(d) * inv_depth};
    origin_ = sheared(rays.origin);
    const unsigned active = bits(rays.active());
    const unsigned is_x = bits(axis_.is_x()) & active;
    const unsigned is_z = bits(axis_.is_z()) & active;
    shares_axis_ = is_x == active || is_z == active || (is_x | is_z) == 0;
    order_ = {is_x != 0 ? 1U : 0U, is_z != 0 ? 1U : 2U, is_z != 0 ? 2U : is_x != 0 ? 0U : 1U};
  }

  HWY_INLINE Point operator()(const Float3& point) const {
    const Point at = sheared(point);
    return {at.x - origin_.x, at.y - origin_.y};
  }

  // Returns whether all the active rays have the same main axis.
  HWY_INLINE bool shares_axis() const { return shares_axis_; }

  // A faster operator() for one point in all lanes, which requires shares_axis(). The point's
  // coordinates are kStride floats apart.
  template <int kStride>
  HWY_INLINE Point shared(const float* coordinates) const {
    const Float deep = coordinates[order_[2] * kStride];
    return {(coordinates[order_[0] * kStride] - shear_.x * deep) - origin_.x,
            (coordinates[order_[1] * kStride] - shear_.y * deep) - origin_.y};
  }

  // Returns the coordinate of `v` along the ray's main axis.
  HWY_INLINE Float depth(const Float3& v) const { return axis_.along(v); }

 private:
  HWY_INLINE Point sheared(const Float3& v) const {
    const Float deep = depth(v);
    return {axis_.first_across(v) - shear_.x * deep, axis_.second_across(v) - shear_.y * deep};
  }

  Point shear_;
  Point origin_;
  MainAxis axis_;
  // If shares_axis(), these are the two axes across the main axis, and then the main axis.
  std::array<unsigned, 3> order_;
  bool shares_axis_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
