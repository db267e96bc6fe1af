#pragma once

#include "worker/kernel/float3.h"

// Trigonometry that gives the same bits on every processor, unlike the C library's, and the
// sampling routines that use it. Angles are in turns, and results are accurate to 1e-6.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The result is exact for |x| under 2^22. A larger x gives a number near x.
HWY_INLINE Float nearest_integer(Float x) {
  constexpr float kRounder = 0x1.8p23F;
  return (x + kRounder) - kRounder;
}

// Returns the fractional part, which is from 0 to 1 for any x.
HWY_INLINE Float fraction(Float x) {
  const Float remainder = x - nearest_integer(x);
  return min(max(select(remainder < 0.0F, remainder + 1.0F, remainder), 0.0F), 1.0F);
}

// Returns the cosine in x and the sine in y.
HWY_INLINE Float2 cos_sin(Float turns) {
  // The Taylor series are summed at half the angle, which is then doubled.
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

// Returns the angle of (x, y), from -1/2 to 1/2: atan2(y, x) in turns.
HWY_INLINE Float turns_of(Float x, Float y) {
  const Float slope = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-30F);
  // t is the tangent of half the angle. It is at most 0.42, so the arctangent's series is short.
  const Float t = slope / (1.0F + sqrt(1.0F + slope * slope));
  const Float s = t * t;
  const Float series =
      1.0F + s * (-1 / 3.0F + s * (0.2F + s * (-1 / 7.0F + s * (1 / 9.0F + s * (-1 / 11.0F)))));
  Float turns = t * series * std::numbers::inv_pi_v<float>;
  turns = select(abs(y) > abs(x), 0.25F - turns, turns);
  return copy_sign(select(x < 0.0F, 0.5F - turns, turns), y);
}

// These two functions map the unit square uniformly onto the unit disc and the unit sphere.
HWY_INLINE Float2 sample_disc(const Float2& square) {
  const Float2 rim = cos_sin(square.y);
  const Float radius = sqrt(square.x);
  return {rim.x * radius, rim.y * radius};
}

HWY_INLINE Float3 sample_sphere(const Float2& square) {
  const Float2 rim = cos_sin(square.y);
  const Float radius = 2.0F * sqrt(square.x * (1.0F - square.x));
  return {rim.x * radius, 1.0F - 2.0F * square.x, rim.y * radius};
}

// Returns the point with the coordinates `at` in the plane through the origin that is perpendicular
// to the unit vector `axis`.
HWY_INLINE Float3 perpendicular_offset(const Float3& axis, const Float2& at) {
  // The Householder reflection that swaps `axis` with the farther of +z and -z maps the xy plane
  // onto that plane.
  const Float3 mirror{axis.x, axis.y, axis.z + copy_sign(1.0F, axis.z)};
  return Float3{at.x, at.y, 0.0F} -
         mirror * ((axis.x * at.x + axis.y * at.y) / (1.0F + abs(axis.z)));
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
