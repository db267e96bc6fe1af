#pragma once

#include "worker/kernel/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// For normal, positive x. The relative error stays near 1e-7 even as x nears 1, which a high
// exponent needs.
HWY_INLINE Float log2(Float x) {
  constexpr std::uint32_t kOne = 0x3f800000;
  constexpr std::uint32_t kRootHalf = 0x3f3504f3;
  constexpr std::uint32_t kMantissa = 0x007fffff;
  // x = m 2^e, with m between the roots of 1/2 and 2.
  const Uint shifted = as_bits(x) + (kOne - kRootHalf);
  const Float e = to_float(shift_right<23>(shifted)) - 127.0F;
  const Float m = from_bits((shifted & kMantissa) + kRootHalf);
  // The series of 2 atanh(s) / ln 2.
  const Float s = (m - 1.0F) / (m + 1.0F);
  const Float s2 = s * s;
  return e + s * (2.88539008F + s2 * (0.961796694F + s2 * (0.577078016F + s2 * 0.412198583F)));
}

// For x from -126 to 127.
HWY_INLINE Float exp2(Float x) {
  // Adding this rounds x to a whole number, which lands in the last bits.
  constexpr float kRounder = 0x1.8p23F;
  const Float rounded = x + kRounder;
  const Float f = x - (rounded - kRounder);
  // The series of e^(f ln 2).
  const Float tail = 0.00961812911F + f * (0.00133335581F + f * 0.000154035304F);
  const Float fraction =
      1.0F + f * (0.693147181F + f * (0.240226507F + f * (0.0555041087F + f * tail)));
  return from_bits(as_bits(fraction) + shift_left<23>(as_bits(rounded)));
}

// base^exponent for a base up to 1 and an exponent from 0, and 0 for a base that is not positive.
// The C library's differs between machines. Results under 2^-40 become 0, since denormals are slow.
HWY_INLINE Float power(Float base, Float exponent) {
  constexpr float kSmallestBase = 0x1p-100F;
  constexpr float kSmallestLog = -40;
  const Float log = exponent * log2(min(max(base, kSmallestBase), 1.0F));
  return select((base > 0.0F) & (log > kSmallestLog), exp2(max(log, kSmallestLog)), 0.0F);
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
