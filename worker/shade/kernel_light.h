#pragma once

#include "common/scene/light.h"
#include "worker/kernel/kernel_space.h"
#include "worker/kernel/rays.h"
#include "worker/shade/angles.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A light in the kernel's space.
class KernelLight {
 public:
  struct Path {
    Float3 direction;
    // How far a shadow ray must get. Not positive where the light does not shine.
    Float t_max;
  };

  KernelLight(const Light& light, const KernelSpace& space)
      : colour(light.colour),
        highlight(light.highlight),
        is_soft(light.is_soft()),
        varies(light.falloff != Light().falloff || light.soft_edge > 0),
        kind_(light.kind),
        position_(make_vec4f(
            kind_ == Light::Kind::kDirectional ? light.position : space.point(light.position),
            light.radius * space.scale)),
        beam_(make_vec4f(light.axis, light.chord * light.chord)),
        width_(make_vec4f(light.width * space.scale,
                          light.spread * (kind_ == Light::Kind::kDirectional ? 1 : space.scale))),
        height_(make_vec4f(light.height * space.scale)),
        falloff_(make_vec4f(Vec3{light.falloff.x, light.falloff.y / space.scale,
                                 light.falloff.z / space.scale / space.scale},
                            light.soft_edge)),
        edge_(static_cast<float>(light.edge)),
        margin_(kMargin * static_cast<float>(max_abs(space.point(light.position)))) {}

  HWY_INLINE Path path_from(const Float3& point) const {
    if (kind_ == Light::Kind::kDirectional) return {splat(position_), kFarT};
    return path_along(splat(position_) - point);
  }

  // To the part of a soft light that a point of the unit square stands for.
  HWY_INLINE Path path_from(const Float3& point, const Float2& part) const {
    const bool is_far = kind_ == Light::Kind::kDirectional;
    Float3 offset = is_far ? splat(position_) : splat(position_) - point;
    if (width_.w > 0) {
      offset = offset + across(unit(offset), in_disc(part)) * width_.w;
    } else {
      offset = offset + splat(width_) * (part.x - 0.5F) + splat(height_) * (part.y - 0.5F);
    }
    return is_far ? Path{unit(offset), kFarT} : path_along(offset);
  }

  // The share of one that `varies` which is left at the path's start.
  HWY_INLINE Float strength(const Path& path) const {
    const Float strength =
        1.0F / (falloff_.x + path.t_max * (falloff_.y + path.t_max * falloff_.z));
    if (falloff_.w == 0) return strength;
    const Float3 aside = cross(path.direction, splat(beam_));
    const Float angle = turns_of(-dot(path.direction, splat(beam_)), sqrt(dot(aside, aside))) *
                        (2 * std::numbers::pi_v<float>);
    return strength * min(max((edge_ - angle) / falloff_.w, 0.0F), 1.0F);
  }

  Rgb colour;
  Rgb highlight;
  bool is_soft;
  bool varies;

 private:
  // Shadow rays stop just short, so that a light typed on a wall shines, free of speckles.
  static constexpr float kMargin = 0x1p-18F;
  static constexpr float kShortest = 0x1p-40F;

  HWY_INLINE Path path_along(const Float3& offset) const {
    const Float distance = sqrt(dot(offset, offset));
    Path path{offset * (1.0F / distance), distance * (1 - kMargin) - margin_};
    if (const float radius = position_.w; radius > 0) {
      // From inside the body, the ray passes the centre and meets the far side.
      const Float to_surface =
          path.t_max + select(distance < radius, radius * (1 - kMargin), -radius);
      path.t_max = max(to_surface, kShortest);
    }
    if (kind_ == Light::Kind::kSpot) {
      const Float3 off_axis = path.direction + splat(beam_);
      path.t_max = select(dot(off_axis, off_axis) < beam_.w, path.t_max, kInactive);
    }
    return path;
  }

  Light::Kind kind_;
  // With the body's radius.
  Vec4f position_;
  // The axis, and the square of the chord.
  Vec4f beam_;
  // With the spread.
  Vec4f width_;
  Vec4f height_;
  // With the soft edge.
  Vec4f falloff_;
  float edge_;
  float margin_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
