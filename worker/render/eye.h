#pragma once

#include "common/scene/camera.h"
#include "worker/kernel/frame.h"
#include "worker/kernel/rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A camera in the kernel's frame.
class Eye {
 public:
  Eye(const Camera& camera, const Frame& frame)
      : forward_(make_row(camera.forward)),
        right_(make_row(camera.right)),
        down_(make_row(camera.down)),
        start_(make_row(camera.forward * ((frame.start_depth - frame.origin_depth) * frame.scale))),
        start_depth_(static_cast<float>(frame.start_depth * frame.scale)),
        depth_of_view_(static_cast<float>(
            std::clamp<double>((camera.far - frame.start_depth) * frame.scale, 1e-30, kNoLimit))),
        centre_x_(static_cast<float>(camera.centre_x)),
        centre_y_(static_cast<float>(camera.centre_y)) {}

  // x and y count pixels from the picture's corner.
  HWY_INLINE Rays rays_through(Float x, Float y, Mask lanes) const {
    const Float3 aside = splat(right_) * (x - centre_x_) + splat(down_) * (y - centre_y_);
    const Float3 step = splat(forward_) + aside;
    const Float stride = sqrt(dot(step, step));
    return {splat(start_) + aside * start_depth_, step * (1.0F / stride),
            select(lanes, min(stride * depth_of_view_, kNoLimit), kRetired), kNothing, kNothing};
  }

 private:
  Row forward_;
  Row right_;
  Row down_;
  // Where the central ray starts.
  Row start_;
  float start_depth_;
  float depth_of_view_;
  float centre_x_;
  float centre_y_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
