#pragma once

#include <cstdint>
#include <string_view>

#include "common/base/uninitialized_vector.h"
#include "common/scene/textures.h"

namespace mpitrace {

struct DecodedImage {
  std::size_t width = 0;
  std::size_t height = 0;
  // The texels are in row-major order, from the top left.
  UninitializedVector<Texel> texels;
  // This is false for PNG and JPEG, whose values are encoded for a display.
  bool is_linear = false;
};

// Decodes the bytes of a PNG, JPEG or EXR file, and drops any alpha. Throws InputError with the
// cause if the file is invalid or needs more than `max_texels`.
DecodedImage decode_image(std::string_view bytes, std::size_t max_texels);

// Returns the bits of a half float, after clamping to its finite, non-negative range.
std::uint16_t to_texel_value(float value);
float from_texel_value(std::uint16_t bits);

}  // namespace mpitrace
