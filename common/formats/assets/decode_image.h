#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/base/uninitialized_vector.h"
#include "common/scene/textures.h"

namespace mpitrace {

// These are the bits of 1 as a half float.
inline constexpr std::uint16_t kTexelOne = 0x3c00;

struct DecodedImage {
  std::size_t width = 0;
  std::size_t height = 0;
  // The texels are in row-major order, from the top left. A 3D image's slices follow one another.
  UninitializedVector<Texel> texels;
  std::size_t depth = 1;
  // This is true only for EXR. The other formats' values are encoded for a display.
  bool is_linear = false;
  // If this is not empty, it says why some pixels may be wrong.
  std::string damage{};

  Texel& at(std::size_t x, std::size_t y) { return texels[y * width + x]; }
  const Texel& at(std::size_t x, std::size_t y) const { return texels[y * width + x]; }
};

// Returns an image of that size with no texels yet. Throws InputError if it is empty, or beyond the
// limit on a side, or needs more than `max_texels`.
DecodedImage image_of_size(std::int64_t width, std::int64_t height, std::size_t max_texels,
                           std::int64_t depth = 1);

// Returns the opaque texel for three levels from 0 to `white`.
Texel to_texel(std::array<unsigned, 3> levels, unsigned white = 255);

bool starts_as_image(std::string_view start);

// Decodes the bytes of a PNG, JPEG, EXR, PPM, BMP or TGA file. Throws InputError with the cause if
// the file is invalid or needs more than `max_texels`.
DecodedImage decode_image(std::string_view bytes, std::size_t max_texels);

// Returns the bits of a half float, after clamping to its finite, non-negative range.
std::uint16_t to_texel_value(float value);
float from_texel_value(std::uint16_t bits);

}  // namespace mpitrace
