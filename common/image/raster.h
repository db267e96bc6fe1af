#pragma once

#include <string>

#include "common/image/pixel_rows.h"

namespace mpitrace {

// A quantized pixel: r, g, b and perhaps straight alpha, each of one byte or two big-endian ones.
struct PixelLayout {
  int channels = kColourChannels;
  int sample_bytes = 1;

  bool has_alpha() const { return channels > kColourChannels; }
  int sample_bits() const { return 8 * sample_bytes; }
  unsigned max_level() const { return (1U << sample_bits()) - 1; }
  std::size_t bytes(std::size_t pixels = 1) const { return pixels * channels * sample_bytes; }
};

// Quantized pixels, row by row from the top.
struct Raster {
  int width = 0;
  Rows rows;
  PixelLayout layout;
  std::string bytes{};

  std::size_t row_bytes() const { return layout.bytes(width); }
  std::size_t expected_bytes() const { return row_bytes() * rows.count; }

  // Samples are numbered through all channels and rows.
  unsigned sample(std::size_t index) const {
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
    return layout.sample_bytes == 1 ? byte(index) : 256U * byte(2 * index) + byte(2 * index + 1);
  }
  // Stores as many of the value's low bits as fit.
  void set_sample(std::size_t index, unsigned value) {
    if (layout.sample_bytes == 2) bytes[2 * index] = static_cast<char>(value >> 8U);
    bytes[(index + 1) * layout.sample_bytes - 1] = static_cast<char>(value);
  }
};

}  // namespace mpitrace
