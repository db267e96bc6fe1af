#pragma once

#include "worker/kernel/lanes.h"

// Logarithms and powers that give the same bits on every processor, unlike the C library's.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// x must be positive and not denormal. The relative error stays near 1e-7 even as x nears 1, which
// a high exponent needs.
HWY_INLINE Float log2(Float x) {
  constexpr std::uint32_t kOne = 0x3f800000;
  constexpr std::uint32_t kRootHalf = 0x3f3504f3;
  constexpr std::uint32_t kMantissa = 0x007fffff;
  // x = m 2^e, with m between sqrt(1/2) and sqrt(2).
  const Uint shifted = as_bits(x) + (kOne - kRootHalf);
  const Float e = to_float(shift_right<23>(shifted)) - 127.0F;
  const Float m = from_bits((shifted & kMantissa) + kRootHalf);
  // log2(m) = 2 atanh(s) / ln 2, which is summed as a Taylor series.
  const Float s = (m - 1.0F) / (m + 1.0F);
  const Float s2 = s * s;
  return e + s * (2.88539008F + s2 * (0.961796694F + s2 * (0.577078016F + s2 * 0.412198583F)));
}

// x must be from -126 to 127.
HWY_INLINE Float exp2(Float x) {
  // Adding this constant rounds x to an integer, which lands in the mantissa's lowest bits.
  constexpr float kRounder = 0x1.8p23F;
  const Float rounded = x + kRounder;
  const Float f = x - (rounded - kRounder);
  // 2^f = e^(f ln 2), which is summed as a Taylor series.
  const Float tail = 0.00961812911F + f * (0.00133335581F + f * 0.000154035304F);
  const Float two_to_f =
      1.0F + f * (0.693147181F + f * (0.240226507F + f * (0.0555041087F + f * tail)));
  return from_bits(as_bits(two_to_f) + shift_left<23>(as_bits(rounded)));
}

// Returns base^exponent for a base up to 1 and a non-negative exponent, or 0 if the base is not
// positive. Results under 2^-40 become 0, since denormals are slow.
HWY_INLINE Float power(Float base, Float exponent) {
  constexpr float kSmallestBase = 0x1p-100F;
  constexpr float kSmallestLog = -40;
  const Float log = exponent * log2(min(max(base, kSmallestBase), 1.0F));
  return select((base > 0.0F) & (log > kSmallestLog), exp2(max(log, kSmallestLog)), 0.0F);
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
