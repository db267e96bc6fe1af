#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "common/math/affine.h"
#include "common/math/elementary.h"
#include "common/math/rgb.h"
#include "common/math/vec3.h"

namespace mpitrace {

struct Light {
  enum class Kind : std::uint64_t { kPoint, kDirectional, kSpot };

  static Light point(Vec3 position, Rgb colour) { return {Kind::kPoint, colour, colour, position}; }

  static Light directional(Vec3 unit_toward, Rgb colour) {
    return {Kind::kDirectional, colour, colour, unit_toward};
  }

  // `half_angle` is in radians.
  static Light spot(Vec3 position, Vec3 unit_axis, double half_angle, Rgb colour) {
    Light light{Kind::kSpot, colour, colour, position, unit_axis};
    // No two unit vectors are more than 2 apart, so a chord of 3 takes in every direction.
    light.chord = half_angle < std::numbers::pi ? 2 * portable::sin(half_angle / 2) : 3;
    light.half_angle = half_angle;
    return light;
  }

  Kind kind = Kind::kPoint;
  // `colour` lights the diffuse term, and `highlight` the specular term.
  Rgb colour;
  Rgb highlight;
  // For a directional light, `position` is the unit vector toward the light.
  Vec3 position;
  Vec3 axis{};
  // A unit direction is in a spotlight's cone if it is nearer than this to `axis`. A cosine would
  // be too imprecise for narrow cones.
  double chord = 0;
  // This is the radius of the spherical light body, at whose surface shadow rays end.
  double radius = 0;
  // A spotlight fades linearly over the last `soft_edge` radians of its cone's `half_angle`.
  double half_angle = 0;
  double soft_edge = 0;
  // At the distance d, the light is divided by falloff.x + falloff.y d + falloff.z d^2.
  Vec3 falloff{1, 0, 0};
  // An area light is the mean of lights all over a rectangle with the sides `width` and
  // `height`, or over a disc of radius `spread` that faces the shaded point. A directional light's
  // disc is at distance 1.
  Vec3 width{};
  Vec3 height{};
  double spread = 0;

  bool has_area() const { return spread > 0 || width != Vec3{} || height != Vec3{}; }

  // `motion` must be rigid.
  Light moved(const Affine& motion) const {
    Light light = *this;
    light.position = kind == Kind::kDirectional ? motion.vector(position) : motion.point(position);
    for (Vec3* vector : {&light.axis, &light.width, &light.height})
      *vector = motion.vector(*vector);
    return light;
  }
};

}  // namespace mpitrace
