#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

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

  // `angle` is from the axis to the beam's edge, in radians.
  static Light spot(Vec3 position, Vec3 unit_axis, double angle, Rgb colour) {
    Light light{Kind::kSpot, colour, colour, position, unit_axis};
    light.chord = angle < std::numbers::pi ? 2 * portable::sin(angle / 2) : 3;
    light.edge = angle;
    return light;
  }

  Kind kind = Kind::kPoint;
  // For the diffuse term, and for the specular one.
  Rgb colour;
  Rgb highlight;
  // A directional light's is the unit vector toward it.
  Vec3 position;
  Vec3 axis{};
  // How far a unit direction in the beam may lie from the axis. A cosine would blur narrow beams.
  double chord = 0;
  // Of the light's own spherical body, at whose surface shadow rays end.
  double radius = 0;
  // The beam's angle, and the last part of that, over which it fades evenly.
  double edge = 0;
  double soft_edge = 0;
  // The light is divided by x + y d + z d^2 at the distance d.
  Vec3 falloff{1, 0, 0};
  // A soft light is the mean of lights all over a rectangle with these sides; or over a disc of
  // this radius that faces each point, at distance 1 if it is directional.
  Vec3 width{};
  Vec3 height{};
  double spread = 0;

  bool is_soft() const { return spread > 0 || width != Vec3{} || height != Vec3{}; }
};

}  // namespace mpitrace
