#pragma once

#include "common/scene/light.h"
#include "worker/kernel/kernel_space.h"
#include "worker/kernel/rays.h"
#include "worker/shade/angles.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A light in kernel space.
class KernelLight {
 public:
  // The segment from a surface point to the light.
  struct Path {
    Float3 direction;
    // A shadow ray must get this far. t_max is not positive where the light does not shine.
    Float t_max;
  };

  KernelLight(const Light& light, const KernelSpace& space)
      : colour(light.colour),
        highlight(light.highlight),
        has_area(light.has_area()),
        is_attenuated(light.falloff != Light().falloff || light.soft_edge > 0),
        kind_(light.kind),
        position_(make_vec4f(
            kind_ == Light::Kind::kDirectional ? light.position : space.point(light.position),
            light.radius * space.scale)),
        spot_(make_vec4f(light.axis, light.chord * light.chord)),
        width_(make_vec4f(light.width * space.scale,
                          light.spread * (kind_ == Light::Kind::kDirectional ? 1 : space.scale))),
        height_(make_vec4f(light.height * space.scale)),
        falloff_(make_vec4f(Vec3{light.falloff.x, light.falloff.y / space.scale,
                                 light.falloff.z / space.scale / space.scale},
                            light.soft_edge)),
        half_angle_(static_cast<float>(light.half_angle)),
        margin_(kMargin * static_cast<float>(max_abs(space.point(light.position)))) {}

  HWY_INLINE Path path_from(const Float3& point) const {
    if (kind_ == Light::Kind::kDirectional) return {splat(position_), kFarT};
    return path_along(splat(position_) - point);
  }

  // Returns the path to the point of an area light that `sample`, in the unit square, selects.
  HWY_INLINE Path path_from(const Float3& point, const Float2& sample) const {
    const bool is_directional = kind_ == Light::Kind::kDirectional;
    Float3 offset = is_directional ? splat(position_) : splat(position_) - point;
    if (width_.w > 0) {
      offset = offset + perpendicular_offset(unit(offset), sample_disc(sample)) * width_.w;
    } else {
      offset = offset + splat(width_) * (sample.x - 0.5F) + splat(height_) * (sample.y - 0.5F);
    }
    return is_directional ? Path{unit(offset), kFarT} : path_along(offset);
  }

  // Returns the fraction of the light that its falloff and its soft edge leave at the path's start.
  HWY_INLINE Float attenuation(const Path& path) const {
    const Float falloff = 1.0F / (falloff_.x + path.t_max * (falloff_.y + path.t_max * falloff_.z));
    if (falloff_.w == 0) return falloff;
    const Float3 sine_vector = cross(path.direction, splat(spot_));
    const Float angle =
        turns_of(-dot(path.direction, splat(spot_)), sqrt(dot(sine_vector, sine_vector))) *
        (2 * std::numbers::pi_v<float>);
    return falloff * min(max((half_angle_ - angle) / falloff_.w, 0.0F), 1.0F);
  }

  Rgb colour;
  Rgb highlight;
  bool has_area;
  bool is_attenuated;

 private:
  // Shadow rays stop just short, so that a light that lies exactly on a wall shines without
  // speckles.
  static constexpr float kMargin = 0x1p-18F;
  // A point on a light body is still lit, so its t_max must stay positive.
  static constexpr float kMinDistance = 0x1p-40F;

  HWY_INLINE Path path_along(const Float3& offset) const {
    const Float distance = sqrt(dot(offset, offset));
    Path path{offset * (1.0F / distance), distance * (1 - kMargin) - margin_};
    if (const float radius = position_.w; radius > 0) {
      // From inside the light body, the ray passes the centre and ends at the far side.
      const Float to_surface =
          path.t_max + select(distance < radius, radius * (1 - kMargin), -radius);
      path.t_max = max(to_surface, kMinDistance);
    }
    if (kind_ == Light::Kind::kSpot) {
      const Float3 off_axis = path.direction + splat(spot_);
      path.t_max = select(dot(off_axis, off_axis) < spot_.w, path.t_max, kInactive);
    }
    return path;
  }

  Light::Kind kind_;
  // w is the radius of the light body.
  Vec4f position_;
  // xyz is a spotlight's axis, and w is the square of Light::chord.
  Vec4f spot_;
  // w is Light::spread.
  Vec4f width_;
  Vec4f height_;
  // xyz is Light::falloff for distances in kernel space, and w is Light::soft_edge.
  Vec4f falloff_;
  float half_angle_;
  float margin_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
