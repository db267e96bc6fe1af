#pragma once

#include <cstdint>
#include <string_view>

#include "common/base/uninitialized_vector.h"
#include "common/scene/textures.h"

namespace mpitrace {

struct DecodedImage {
  std::size_t width = 0;
  std::size_t height = 0;
  // From the top left.
  UninitializedVector<Texel> texels;
  // False for the formats whose values are meant for a display.
  bool is_linear = false;
};

// Takes a PNG, JPEG or EXR file's bytes, and drops any alpha. Throws InputError with the cause,
// also for more texels than `most_texels`.
DecodedImage decode_image(std::string_view bytes, std::size_t most_texels);

// Clamps to what a texel can hold.
std::uint16_t to_texel_value(float value);
float from_texel_value(std::uint16_t bits);

}  // namespace mpitrace
