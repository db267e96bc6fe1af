#pragma once

#include "common/scene/light.h"
#include "worker/kernel/frame.h"
#include "worker/kernel/rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A light in the kernel's frame.
class PlacedLight {
 public:
  struct Path {
    Float3 direction;
    // How far a shadow ray must get. Not positive where the light does not shine.
    Float limit;
  };

  PlacedLight(const Light& light, const Frame& frame)
      : colour(light.colour),
        highlight(light.highlight),
        kind_(light.kind),
        position_(make_row(
            kind_ == Light::Kind::kDirectional ? light.position : frame.point(light.position),
            light.radius * frame.scale)),
        beam_(make_row(light.axis, light.chord * light.chord)),
        margin_(kMargin * static_cast<float>(max_abs(frame.point(light.position)))) {}

  HWY_INLINE Path path_from(const Float3& point) const {
    if (kind_ == Light::Kind::kDirectional) return {splat(position_), kNoLimit};
    const Float3 offset = splat(position_) - point;
    const Float distance = sqrt(dot(offset, offset));
    Path path{offset * (1.0F / distance), distance * (1 - kMargin) - margin_};
    if (const float radius = position_.w; radius > 0) {
      // From inside the body, the ray passes the centre and meets the far side.
      const Float to_surface =
          path.limit + select(distance < radius, radius * (1 - kMargin), -radius);
      path.limit = max(to_surface, kShortest);
    }
    if (kind_ == Light::Kind::kSpot) {
      const Float3 off_axis = path.direction + splat(beam_);
      path.limit = select(dot(off_axis, off_axis) < beam_.w, path.limit, kRetired);
    }
    return path;
  }

  Rgb colour;
  Rgb highlight;

 private:
  // Shadow rays stop just short, so that a light typed on a wall shines, free of speckles.
  static constexpr float kMargin = 0x1p-18F;
  static constexpr float kShortest = 0x1p-40F;

  Light::Kind kind_;
  // With the body's radius.
  Row position_;
  // The axis, and the square of the chord.
  Row beam_;
  float margin_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
