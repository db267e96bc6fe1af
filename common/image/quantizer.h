#pragma once

#include <cstdint>
#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

// Returns the linear value for a gamma-encoded value.
double to_linear(double encoded, Gamma gamma);

// Clamps values to 0..1, applies gamma and rounds to the nearest level.
class Quantizer {
 public:
  Quantizer(Gamma gamma, PixelLayout layout);

  // If the layout has alpha, the colours are divided by it, which makes it straight rather than
  // premultiplied.
  Raster quantize(const PixelRows& pixels, Rows rows) const;

 private:
  unsigned linear_level(float value) const;
  unsigned colour_level(float value) const;

  PixelLayout layout_;
  unsigned white_;
  // The tables are empty for a linear gamma. Level n covers the values from upper_[n - 1] up to,
  // but not including, upper_[n].
  std::vector<float> upper_;
  // A value's bits, less this many at the end, index the table of levels at which a search starts.
  int ignored_bits_;
  std::vector<std::uint16_t> first_level_;
};

}  // namespace mpitrace
