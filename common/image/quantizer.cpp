#include "common/image/quantizer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "common/math/elementary.h"

namespace mpitrace {
namespace {

// A float's bit pattern, shifted right by this much, is its index in first_level_.
constexpr int kIgnoredBits = 15;

// NaN gives 0.
float clamp_to_unit(float value) { return std::min(1.0F, std::max(0.0F, value)); }

std::uint8_t linear_level(float value) {
  return static_cast<std::uint8_t>(std::floor(clamp_to_unit(value) * 255 + 0.5F));
}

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

Quantizer::Quantizer(Gamma gamma) : linear_(gamma.is_linear()) {
  if (linear_) return;
  for (int level = 0; level < 255; ++level) {
    const auto bound = static_cast<float>(to_linear((level + 0.5) / 255, gamma));
    // A bound that underflows to 0 would lift black above level 0.
    upper_[level] = std::max(bound, std::numeric_limits<float>::min());
  }
  upper_.back() = std::numeric_limits<float>::infinity();

  std::uint8_t level = 0;
  for (std::uint32_t key = 0; key <= std::bit_cast<std::uint32_t>(1.0F) >> kIgnoredBits; ++key) {
    while (std::bit_cast<float>(key << kIgnoredBits) >= upper_[level]) ++level;
    first_level_.push_back(level);
  }
}

std::uint8_t Quantizer::look_up(float value) const {
  const float clamped = clamp_to_unit(value);
  std::uint8_t level = first_level_[std::bit_cast<std::uint32_t>(clamped) >> kIgnoredBits];
  while (clamped >= upper_[level]) ++level;
  return level;
}

std::string Quantizer::to_bytes(const PixelRows& pixels, Rows rows) const {
  const auto width = static_cast<std::size_t>(pixels.width);
  std::string bytes(width * kColourChannels * rows.count + 1, '\0');
  for (int y = rows.first; y < rows.end(); ++y) {
    const float* row = pixels.row(y);
    char* out = &bytes[width * kColourChannels * (y - rows.first)];
    if (linear_) {
      quantize_linear(row, width, out);
      continue;
    }
    for (std::size_t x = 0; x < width; ++x) {
      for (std::size_t channel = 0; channel < kColourChannels; ++channel) {
        *out++ = static_cast<char>(look_up(row[channel * width + x]));
      }
    }
  }
  bytes.pop_back();
  return bytes;
}

std::string Quantizer::to_bytes_with_alpha(const PixelRows& pixels, Rows rows,
                                           Channels channels) const {
  if (!channels.has(Aov::kAlpha)) return to_bytes(pixels, rows);
  const auto width = static_cast<std::size_t>(pixels.width);
  std::string bytes;
  for (int y = rows.first; y < rows.end(); ++y) {
    const float* row = pixels.row(y);
    for (std::size_t x = 0; x < width; ++x) {
      const float alpha = row[kColourChannels * width + x];
      for (std::size_t channel = 0; channel < kColourChannels; ++channel) {
        const float value = alpha > 0 ? row[channel * width + x] / alpha : 0;
        bytes += static_cast<char>(linear_ ? linear_level(value) : look_up(value));
      }
      bytes += static_cast<char>(linear_level(alpha));
    }
  }
  return bytes;
}

}  // namespace mpitrace
