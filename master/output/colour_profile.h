#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "common/image/encoding.h"

// The colour space that the files are tagged with: sRGB, or its primaries with a plain gamma.
namespace mpitrace {

struct Chromaticity {
  double x = 0;
  double y = 0;
};

// These are white, red, green and blue.
inline constexpr std::array<Chromaticity, 4> kSrgbChromaticities = {
    {{0.3127, 0.329}, {0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}}};

// Returns the exponent that decodes the files' values, within the range that the formats can name.
inline double tagged_exponent(Gamma gamma) {
  return gamma.is_tagged_srgb() ? 2.2 : std::clamp(gamma.exponent, 1e-3, 1e3);
}

// The profile's bytes depend on `gamma` alone.
std::string icc_profile(Gamma gamma);

}  // namespace mpitrace
