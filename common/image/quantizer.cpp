#include "common/image/quantizer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "common/math/elementary.h"

namespace mpitrace {
namespace {

// A float's bit pattern, shifted right by this much, is its index in first_level_.
constexpr int ignored_bits(int sample_bytes) { return sample_bytes == 1 ? 15 : 11; }

// NaN gives 0.
float clamp_to_unit(float value) { return std::min(1.0F, std::max(0.0F, value)); }

using FourFloats = float __attribute__((vector_size(16)));
using FourInts = std::int32_t __attribute__((vector_size(16)));

// Returns up to four values, clamped as by clamp_to_unit().
FourFloats load_clamped(const float* values, std::size_t count) {
  FourFloats four{};
  std::memcpy(&four, values, count * sizeof(float));
  four = four > 0 ? four : 0;
  return four < 1 ? four : 1;
}

// Makes 8-bit RGB, with levels_of(four clamped values). Stores each pixel as a word of four bytes,
// and so writes one byte beyond the last pixel.
void quantize_rgb(const float* row, std::size_t width, char* bytes, const auto& levels_of) {
  static_assert(std::endian::native == std::endian::little);
  const auto quantize = [&](std::size_t x, std::size_t count) {
    const FourInts pixels = levels_of(load_clamped(row + x, count)) |
                            levels_of(load_clamped(row + width + x, count)) << 8 |
                            levels_of(load_clamped(row + 2 * width + x, count)) << 16;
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

double to_srgb(double linear) {
  return linear <= 0.0031308 ? linear * 12.92 : 1.055 * portable::pow(linear, 1 / 2.4) - 0.055;
}

Quantizer::Quantizer(Gamma gamma, PixelLayout layout) : layout_(layout) {
  if (gamma.is_linear()) return;
  const unsigned white = layout.max_level();
  const int shift = ignored_bits(layout.sample_bytes);
  for (unsigned level = 0; level < white; ++level) {
    const auto bound = static_cast<float>(to_linear((level + 0.5) / white, gamma));
    // A bound that underflows to 0 would lift black above level 0.
    upper_.push_back(std::max(bound, std::numeric_limits<float>::min()));
  }
  upper_.push_back(std::numeric_limits<float>::infinity());

  std::uint16_t level = 0;
  for (std::uint32_t key = 0; key <= std::bit_cast<std::uint32_t>(1.0F) >> shift; ++key) {
    while (std::bit_cast<float>(key << shift) >= upper_[level]) ++level;
    first_level_.push_back(level);
  }
  const auto skips_a_level = [](unsigned one, unsigned next) { return next > one + 1; };
  if (layout.bytes() != kColourChannels ||
      std::ranges::adjacent_find(first_level_, skips_a_level) != first_level_.end())
    return;
  for (std::uint32_t key = 0; key < first_level_.size(); ++key) {
    const std::uint32_t next_level_at =
        std::min(std::bit_cast<std::uint32_t>(upper_[first_level_[key]]), (key + 1) << shift);
    offsets_.push_back(
        static_cast<std::int32_t>(((first_level_[key] + 1U) << shift) - next_level_at));
  }
}

template <int kSampleBytes, bool kHasAlpha>
void Quantizer::quantize_row(const float* row, std::size_t width, char* bytes) const {
  // A store of a char might change any member, so the loop works on copies.
  const std::span<const float> upper = upper_;
  const std::span<const std::uint16_t> first_level = first_level_;
  const auto linear_level = [](float value) {
    constexpr float kWhite = (1U << 8 * kSampleBytes) - 1;
    return static_cast<unsigned>(std::floor(clamp_to_unit(value) * kWhite + 0.5F));
  };
  const auto curved_level = [&](float value) {
    const float clamped = clamp_to_unit(value);
    unsigned level =
        first_level[std::bit_cast<std::uint32_t>(clamped) >> ignored_bits(kSampleBytes)];
    while (clamped >= upper[level]) ++level;
    return level;
  };
  const auto store = [&](unsigned level) {
    if (kSampleBytes == 2) *bytes++ = static_cast<char>(level >> 8U);
    *bytes++ = static_cast<char>(level);
  };
  for (std::size_t x = 0; x < width; ++x) {
    const float alpha = kHasAlpha ? row[kColourChannels * width + x] : 1;
    for (std::size_t channel = 0; channel < kColourChannels; ++channel) {
      const float value = alpha > 0 ? row[channel * width + x] / alpha : 0;
      store(upper.empty() ? linear_level(value) : curved_level(value));
    }
    if (kHasAlpha) store(linear_level(alpha));
  }
}

Raster Quantizer::quantize(const PixelRows& pixels, Rows rows) const {
  Raster raster{pixels.width, rows, layout_};
  raster.bytes.resize(raster.expected_bytes() + 1);
  const bool is_wide = layout_.sample_bytes == 2;
  const auto quantize_any =
      layout_.has_alpha()
          ? (is_wide ? &Quantizer::quantize_row<2, true> : &Quantizer::quantize_row<1, true>)
          : (is_wide ? &Quantizer::quantize_row<2, false> : &Quantizer::quantize_row<1, false>);
  for (int y = rows.first; y < rows.end(); ++y) {
    char* const bytes = &raster.bytes[raster.row_bytes() * (y - rows.first)];
    if (upper_.empty() && layout_.bytes() == kColourChannels) {
      quantize_rgb(pixels.row(y), pixels.width, bytes, [](FourFloats values) {
        return __builtin_convertvector(values * 255 + 0.5F, FourInts);
      });
    } else if (!offsets_.empty()) {
      quantize_rgb(pixels.row(y), pixels.width, bytes,
                   [offsets = offsets_.data()](FourFloats values) {
                     const auto bits = std::bit_cast<FourInts>(values);
                     const FourInts keys = bits >> ignored_bits(1);
                     return (bits + FourInts{offsets[keys[0]], offsets[keys[1]], offsets[keys[2]],
                                             offsets[keys[3]]}) >>
                            ignored_bits(1);
                   });
    } else {
      (this->*quantize_any)(pixels.row(y), pixels.width, bytes);
    }
  }
  raster.bytes.pop_back();
  return raster;
}

}  // namespace mpitrace
