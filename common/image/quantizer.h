#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

// Returns the linear value for a gamma-encoded value.
double to_linear(double encoded, Gamma gamma);

// Clamps values to 0..1, applies gamma and rounds to 0..255.
class Quantizer {
 public:
  explicit Quantizer(Gamma gamma);

  // Returns r, g, b for each pixel of `rows`.
  std::string to_bytes(const PixelRows& pixels, Rows rows) const;
  // Returns r, g, b and, if `channels` has it, alpha. The colours are then divided by alpha, which
  // makes it straight rather than premultiplied.
  std::string to_bytes_with_alpha(const PixelRows& pixels, Rows rows, Channels channels) const;

 private:
  std::uint8_t look_up(float value) const;

  bool linear_;
  // Level n covers the values from upper_[n - 1] up to, but not including, upper_[n].
  std::array<float, 256> upper_{};
  // A value's leading bits index this table, which gives the level at which its search starts.
  std::vector<std::uint8_t> first_level_;
};

}  // namespace mpitrace
