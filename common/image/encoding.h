#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/base/names.h"
#include "common/image/raster.h"

namespace mpitrace {

// A checkpoint stores its formats in this order, so a new one goes last.
enum class ImageFormat : std::uint8_t { kExr, kPpm, kPng, kAp, kTga, kBmp, kJpeg, kTiff };
template <>
inline constexpr std::array kNames<ImageFormat> = {"exr", "ppm", "png", "ap",
                                                   "tga", "bmp", "jpg", "tif"};

// What a format's files can hold.
struct FormatTraits {
  // The format holds levels from black to white, to which the gamma applies.
  bool is_quantized = false;
  bool has_alpha = false;
  bool has_16_bits = false;
  bool has_dpi = false;
};

constexpr FormatTraits traits_of(ImageFormat format) {
  switch (format) {
    case ImageFormat::kExr:
      return {.has_alpha = true, .has_dpi = true};
    case ImageFormat::kPpm:
      return {.is_quantized = true, .has_16_bits = true};
    case ImageFormat::kPng:
    case ImageFormat::kTiff:
      return {.is_quantized = true, .has_alpha = true, .has_16_bits = true, .has_dpi = true};
    case ImageFormat::kTga:
      return {.is_quantized = true, .has_alpha = true};
    case ImageFormat::kBmp:
      return {.is_quantized = true, .has_alpha = true, .has_dpi = true};
    case ImageFormat::kJpeg:
      return {.is_quantized = true, .has_dpi = true};
    case ImageFormat::kAp:
      break;
  }
  return {};
}

enum class BitDepth : std::uint8_t { k8, k16 };
template <>
inline constexpr std::array kNames<BitDepth> = {"8", "16"};

enum class ExrType : std::uint8_t { kHalf, kFloat };
template <>
inline constexpr std::array kNames<ExrType> = {"half", "float"};

enum class ExrCompression : std::uint8_t { kNone, kZips, kZip, kPiz };
template <>
inline constexpr std::array kNames<ExrCompression> = {"none", "zips", "zip", "piz"};

struct Gamma {
  double exponent = 1;
  bool srgb = false;

  bool is_linear() const { return !srgb && exponent == 1; }
  // Values that get no gamma are taken to be meant for display, and so are tagged as sRGB too.
  bool is_tagged_srgb() const { return srgb || exponent == 1; }
};

// How the tracer's values become the bytes of the output files.
struct Encoding {
  // Each format is listed once, however many files use it, in the order of ImageFormat.
  std::vector<ImageFormat> formats;
  Gamma gamma;
  ExrType exr_type = ExrType::kHalf;
  ExrCompression exr_compression = ExrCompression::kZips;
  Channels channels{};
  BitDepth bits = BitDepth::k8;
  // With 0, the files name no size in print.
  int dpi = 0;

  PixelLayout layout_of(ImageFormat format) const {
    const FormatTraits traits = traits_of(format);
    return {traits.has_alpha ? channels.display_count() : kColourChannels,
            traits.has_16_bits && bits == BitDepth::k16 ? 2 : 1};
  }
};

// The encoded bytes of some scanlines, which a file stores unchanged.
struct Chunk {
  Rows rows;
  std::string bytes;
  // For PNG only, this is the Adler-32 checksum of the filtered rows before compression.
  std::uint32_t checksum = 0;
};

// Scanlines that are ready to store: chunks[i] holds them in Encoding::formats[i].
struct Strip {
  Rows rows;
  std::vector<std::vector<Chunk>> chunks;

  std::size_t bytes() const {
    std::size_t sum = 0;
    for (const std::vector<Chunk>& format : chunks) {
      for (const Chunk& chunk : format) sum += chunk.bytes.size();
    }
    return sum;
  }
};

}  // namespace mpitrace
