#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "common/math/rgb.h"
#include "common/math/vec3.h"

namespace mpitrace {

struct Light {
  enum class Kind : std::uint64_t { kPoint, kDirectional, kSpot };

  static Light point(Vec3 position, Rgb colour) { return {Kind::kPoint, colour, colour, position}; }

  static Light directional(Vec3 unit_toward, Rgb colour) {
    return {Kind::kDirectional, colour, colour, unit_toward};
  }

  // `angle` is from the axis to the beam's hard edge, in radians.
  static Light spot(Vec3 position, Vec3 unit_axis, double angle, Rgb colour) {
    if (angle >= std::numbers::pi) return point(position, colour);
    return {Kind::kSpot, colour, colour, position, unit_axis, 2 * std::sin(angle / 2)};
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
};

}  // namespace mpitrace
