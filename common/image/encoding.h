#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/base/names.h"
#include "common/image/pixel_rows.h"

namespace mpitrace {

enum class ImageFormat : std::uint8_t { kExr, kPpm, kPng, kAp, kTga };
template <>
inline constexpr std::array kNames<ImageFormat> = {"exr", "ppm", "png", "ap", "tga"};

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
};

// How the tracer's values become the bytes of the output files.
struct Encoding {
  // Each format is listed once, however many files use it, in the order of ImageFormat.
  std::vector<ImageFormat> formats;
  Gamma gamma;
  ExrType exr_type = ExrType::kHalf;
  ExrCompression exr_compression = ExrCompression::kZips;
  Channels channels{};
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
