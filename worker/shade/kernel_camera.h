#pragma once

#include <algorithm>

#include "common/scene/camera.h"
#include "worker/kernel/rays.h"
#include "worker/kernel/view_space.h"
#include "worker/shade/angles.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Makes eye rays in kernel space, for a pinhole, thin-lens or orthographic camera.
class KernelCamera {
 public:
  KernelCamera(const Camera& camera, const ViewSpace& view)
      : forward_(make_vec4f(camera.forward)),
        right_(make_vec4f(camera.right)),
        down_(make_vec4f(camera.down)),
        lens_right_(make_vec4f(camera.lens.right / camera.lens.focus)),
        lens_down_(make_vec4f(camera.lens.down / camera.lens.focus)),
        axis_point_(make_vec4f(view.space.point(camera.eye + camera.forward * view.origin_depth))),
        first_step_(make_vec4f(camera.forward *
                               ((view.start_depth - view.origin_depth) * view.space.scale))),
        origin_depth_(static_cast<float>(view.origin_depth * view.space.scale)),
        start_depth_(static_cast<float>(view.start_depth * view.space.scale)),
        depth_range_(static_cast<float>(
            std::clamp<double>((camera.far - view.start_depth) * view.space.scale, 1e-30, kFarT))),
        centre_x_(static_cast<float>(camera.centre_x)),
        centre_y_(static_cast<float>(camera.centre_y)),
        focus_(static_cast<float>(camera.lens.focus * view.space.scale)),
        scale_(static_cast<float>(view.space.scale)),
        pixel_size_(static_cast<float>(std::max(length(camera.right), length(camera.down)))),
        is_orthographic_(camera.projection == Camera::Projection::kOrthographic),
        has_lens_(camera.has_lens()),
        lens_is_round_(camera.lens.shape == Lens::Shape::kRound) {}

  bool has_lens() const { return has_lens_; }

  // x and y count pixels from the picture's corner.
  HWY_INLINE Rays rays_through(Float x, Float y, Mask lanes) const {
    const Float3 lateral = lateral_at(x, y);
    if (!is_orthographic_) return rays_from(splat(axis_point_), lateral, lanes);
    return rays_from(splat(axis_point_) + lateral * scale_, all3(0.0F), lanes);
  }

  // Returns rays from the point of the lens that `sample`, in the unit square, selects.
  HWY_INLINE Rays rays_through(Float x, Float y, Mask lanes, const Float2& sample) const {
    const Float2 at = lens_is_round_ ? sample_disc(sample)
                                     : Float2{2.0F * sample.x - 1.0F, 2.0F * sample.y - 1.0F};
    const Float3 slant = splat(lens_right_) * at.x + splat(lens_down_) * at.y;
    return rays_from(splat(axis_point_) + slant * focus_, lateral_at(x, y) - slant, lanes);
  }

  // Returns the distance from the camera's plane, in the scene's units.
  HWY_INLINE Float depth_of(const Float3& point) const {
    return (dot(point - splat(axis_point_), splat(forward_)) + origin_depth_) * (1 / scale_);
  }
  HWY_INLINE Float cosine_to_axis(const Float3& direction) const {
    return dot(direction, splat(forward_));
  }

  // Returns the width in kernel space of a pixel's cone at a point of its ray, and in y the width's
  // growth along the ray.
  HWY_INLINE Float2 pixel_cone(const Float3& direction, const Float3& point) const {
    if (is_orthographic_) return {pixel_size_ * scale_, 0.0F};
    const Float cosine = cosine_to_axis(direction);
    return {depth_of(point) * cosine * (pixel_size_ * scale_), cosine * cosine * pixel_size_};
  }

 private:
  HWY_INLINE Float3 lateral_at(Float x, Float y) const {
    return splat(right_) * (x - centre_x_) + splat(down_) * (y - centre_y_);
  }

  // `lateral` is how far the rays move sideways for each unit of depth.
  HWY_INLINE Rays rays_from(const Float3& start, const Float3& lateral, Mask lanes) const {
    const Float3 step = splat(forward_) + lateral;
    const Float step_length = sqrt(dot(step, step));
    return {start + (splat(first_step_) + lateral * start_depth_), step * (1.0F / step_length),
            select(lanes, min(step_length * depth_range_, kFarT), kInactive), kNoRef, kNoRef};
  }

  Vec4f forward_;
  Vec4f right_;
  Vec4f down_;
  // The lens's half-axes are stored divided by the focus distance.
  Vec4f lens_right_;
  Vec4f lens_down_;
  // This is the point of the camera's axis at origin_depth_. The central ray starts a step on.
  Vec4f axis_point_;
  Vec4f first_step_;
  float origin_depth_;
  float start_depth_;
  float depth_range_;
  float centre_x_;
  float centre_y_;
  float focus_;
  float scale_;
  float pixel_size_;
  bool is_orthographic_;
  bool has_lens_;
  bool lens_is_round_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
