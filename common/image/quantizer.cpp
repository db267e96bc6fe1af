#include "common/image/quantizer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "common/math/elementary.h"

namespace mpitrace {
namespace {

// NaN gives 0.
float clamp_to_unit(float value) { return std::min(1.0F, std::max(0.0F, value)); }

using FourFloats = float __attribute__((vector_size(16)));
using FourInts = std::int32_t __attribute__((vector_size(16)));

FourInts linear_levels(const float* values, std::size_t count) {
  FourFloats four{};
  std::memcpy(&four, values, count * sizeof(float));
  four = four > 0 ? four : 0;
  return __builtin_convertvector((four < 1 ? four : 1) * 255 + 0.5F, FourInts);
}

// Stores each pixel as a word of four bytes, and so writes one byte beyond the last pixel.
void quantize_linear(const float* row, std::size_t width, char* bytes) {
  static_assert(std::endian::native == std::endian::little);
  const auto quantize = [&](std::size_t x, std::size_t count) {
    const FourInts pixels = linear_levels(row + x, count) |
                            linear_levels(row + width + x, count) << 8 |
                            linear_levels(row + 2 * width + x, count) << 16;
    for (std::size_t i = 0; i < count; ++i) {
      const std::int32_t pixel = pixels[i];
      std::memcpy(bytes + (x + i) * kColourChannels, &pixel, sizeof pixel);
    }
  };
  for (std::size_t x = 0; x + 4 <= width; x += 4) quantize(x, 4);
  quantize(width - width % 4, width % 4);
}

}  // namespace

double to_linear(double encoded, Gamma gamma) {
  if (!gamma.srgb) return portable::pow(encoded, gamma.exponent);
  return encoded <= 0.04045 ? encoded / 12.92 : portable::pow((encoded + 0.055) / 1.055, 2.4);
}

Quantizer::Quantizer(Gamma gamma, PixelLayout layout)
    : layout_(layout),
      white_((1U << layout.sample_bits()) - 1),
      ignored_bits_(layout.sample_bytes == 1 ? 15 : 11) {
  if (gamma.is_linear()) return;
  for (unsigned level = 0; level < white_; ++level) {
    const auto bound = static_cast<float>(to_linear((level + 0.5) / white_, gamma));
    // A bound that underflows to 0 would lift black above level 0.
    upper_.push_back(std::max(bound, std::numeric_limits<float>::min()));
  }
  upper_.push_back(std::numeric_limits<float>::infinity());

  std::uint16_t level = 0;
  for (std::uint32_t key = 0; key <= std::bit_cast<std::uint32_t>(1.0F) >> ignored_bits_; ++key) {
    while (std::bit_cast<float>(key << ignored_bits_) >= upper_[level]) ++level;
    first_level_.push_back(level);
  }
}

unsigned Quantizer::linear_level(float value) const {
  return static_cast<unsigned>(
      std::floor(clamp_to_unit(value) * static_cast<float>(white_) + 0.5F));
}

unsigned Quantizer::colour_level(float value) const {
  if (upper_.empty()) return linear_level(value);
  const float clamped = clamp_to_unit(value);
  unsigned level = first_level_[std::bit_cast<std::uint32_t>(clamped) >> ignored_bits_];
  while (clamped >= upper_[level]) ++level;
  return level;
}

Raster Quantizer::quantize(const PixelRows& pixels, Rows rows) const {
  const auto width = static_cast<std::size_t>(pixels.width);
  Raster raster{pixels.width, rows, layout_};
  raster.bytes.resize(raster.expected_bytes() + 1);
  std::size_t next = 0;
  for (int y = rows.first; y < rows.end(); ++y) {
    const float* row = pixels.row(y);
    if (upper_.empty() && layout_.bytes() == kColourChannels) {
      quantize_linear(row, width, &raster.bytes[raster.row_bytes() * (y - rows.first)]);
      continue;
    }
    for (std::size_t x = 0; x < width; ++x) {
      const float alpha = layout_.has_alpha() ? row[kColourChannels * width + x] : 1;
      for (std::size_t channel = 0; channel < kColourChannels; ++channel) {
        float value = row[channel * width + x];
        if (alpha != 1) value = alpha > 0 ? value / alpha : 0;
        raster.set_sample(next++, colour_level(value));
      }
      if (layout_.has_alpha()) raster.set_sample(next++, linear_level(alpha));
    }
  }
  raster.bytes.pop_back();
  return raster;
}

}  // namespace mpitrace
