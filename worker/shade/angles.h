#pragma once

#include "worker/kernel/float3.h"

// Angles are in turns. The C library's functions differ between machines; these are good to 1e-6.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// For values under 2^22 in size. Larger ones give a number near them.
HWY_INLINE Float nearest_integer(Float x) {
  constexpr float kRounder = 0x1.8p23F;
  return (x + kRounder) - kRounder;
}

// From 0 to 1, whatever x is.
HWY_INLINE Float fraction(Float x) {
  const Float rest = x - nearest_integer(x);
  return min(max(select(rest < 0.0F, rest + 1.0F, rest), 0.0F), 1.0F);
}

// The cosine and the sine.
HWY_INLINE Float2 on_circle(Float turns) {
  // The series, at half the angle.
  const Float x = (turns - nearest_integer(turns)) * std::numbers::pi_v<float>;
  const Float s = x * x;
  const Float sine =
      x * (1.0F +
           s * (-1 / 6.0F + s * (1 / 120.0F + s * (-1 / 5040.0F +
                                                   s * (1 / 362880.0F + s * (-1 / 39916800.0F))))));
  const Float cosine =
      1.0F + s * (-0.5F +
                  s * (1 / 24.0F + s * (-1 / 720.0F + s * (1 / 40320.0F + s * (-1 / 3628800.0F)))));
  return {cosine * cosine - sine * sine, 2.0F * sine * cosine};
}

// The angle of (x, y), from -1/2 to 1/2.
HWY_INLINE Float turns_of(Float x, Float y) {
  const Float slope = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-30F);
  // The tangent of half the angle, which is then at most 0.42, and its series.
  const Float t = slope / (1.0F + sqrt(1.0F + slope * slope));
  const Float s = t * t;
  const Float series =
      1.0F + s * (-1 / 3.0F + s * (0.2F + s * (-1 / 7.0F + s * (1 / 9.0F + s * (-1 / 11.0F)))));
  Float turns = t * series * std::numbers::inv_pi_v<float>;
  turns = select(abs(y) > abs(x), 0.25F - turns, turns);
  return with_sign_of(select(x < 0.0F, 0.5F - turns, turns), y);
}

// These spread the unit square evenly over the unit disc, and over the unit sphere.
HWY_INLINE Float2 in_disc(const Float2& square) {
  const Float2 rim = on_circle(square.y);
  const Float radius = sqrt(square.x);
  return {rim.x * radius, rim.y * radius};
}

HWY_INLINE Float3 on_sphere(const Float2& square) {
  const Float2 rim = on_circle(square.y);
  const Float radius = 2.0F * sqrt(square.x * (1.0F - square.x));
  return {rim.x * radius, 1.0F - 2.0F * square.x, rim.y * radius};
}

// The point (x, y) of a plane through zero, at right angles to a unit vector.
HWY_INLINE Float3 across(const Float3& axis, const Float2& at) {
  // The mirror that swaps the axis with the farther pole takes the equator there.
  const Float3 mirror{axis.x, axis.y, axis.z + with_sign_of(1.0F, axis.z)};
  return Float3{at.x, at.y, 0.0F} -
         mirror * ((axis.x * at.x + axis.y * at.y) / (1.0F + abs(axis.z)));
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
