#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace mpitrace {

// The bits of r, g and b as half floats, none negative or infinite, and 16 unused bits.
using Texel = std::array<std::uint16_t, 4>;

// An image in Scene::texels. Its rows run from the bottom up. Each row ends with an extra copy of
// its first texel, so that bilinear filtering can wrap around. A 3D texture is `depth` such images.
struct Texture {
  std::uint32_t first_texel = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t depth = 1;
};

}  // namespace mpitrace
