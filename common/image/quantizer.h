#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

// Undoes the gamma.
double to_linear(double encoded, Gamma gamma);

// Clamps values to 0..1, applies gamma and rounds to 0..255.
class Quantizer {
 public:
  explicit Quantizer(Gamma gamma);

  // Returns r, g, b for each pixel of `rows`.
  std::string to_bytes(const PixelRows& pixels, Rows rows) const;
  // With alpha after them if the pixels have it, and the colours then divided by it.
  std::string to_display_bytes(const PixelRows& pixels, Rows rows, Channels channels) const;

 private:
  std::uint8_t look_up(float value) const;

  bool linear_;
  // Level n is for the values from upper_[n - 1] up to, but without, upper_[n].
  std::array<float, 256> upper_{};
  // By a value's leading bits: the level at which its search starts.
  std::vector<std::uint8_t> first_level_;
};

}  // namespace mpitrace
