#pragma once

#include <cstdint>
#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

// Returns the linear value for a gamma-encoded value.
double to_linear(double encoded, Gamma gamma);
// Returns the sRGB encoding of a linear value, which must not be negative.
double to_srgb(double linear);

// Clamps values to 0..1, applies gamma and rounds to the nearest level.
class Quantizer {
 public:
  Quantizer(Gamma gamma, PixelLayout layout);

  // If the layout has alpha, the colours are divided by it, which makes it straight rather than
  // premultiplied.
  Raster quantize(const PixelRows& pixels, Rows rows) const;

 private:
  template <int kSampleBytes, bool kHasAlpha>
  void quantize_row(const float* row, std::size_t width, char* bytes) const;

  PixelLayout layout_;
  // The tables are empty for a linear gamma. Level n covers the values from upper_[n - 1] up to,
  // but not including, upper_[n].
  std::vector<float> upper_;
  // A value's leading bits index this table, which gives the level at which its search starts.
  std::vector<std::uint16_t> first_level_;
  // For 8-bit RGB, unless the gamma is extreme, this table spares the search. It has the same
  // index, and adding its entry to a value's bits turns the leading ones into the level.
  std::vector<std::int32_t> offsets_;
};

}  // namespace mpitrace
