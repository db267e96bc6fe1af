#pragma once

#include <algorithm>
#include <compare>

#include "common/math/vec3.h"

namespace mpitrace {

struct Rgb {
  float r = 0;
  float g = 0;
  float b = 0;

  static constexpr Rgb grey(float value) { return {value, value, value}; }
  auto operator<=>(const Rgb&) const = default;
};

constexpr Rgb to_rgb(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}
constexpr float brightest(Rgb colour) { return std::max({colour.r, colour.g, colour.b}); }
constexpr Rgb operator*(Rgb a, float s) { return {a.r * s, a.g * s, a.b * s}; }
constexpr Rgb operator*(Rgb a, Rgb b) { return {a.r * b.r, a.g * b.g, a.b * b.b}; }

}  // namespace mpitrace
