#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace mpitrace {

// The bits of three half floats, none negative or infinite, and a spare.
using Texel = std::array<std::uint16_t, 4>;

// A part of Scene::texels. Rows go from the bottom, and each ends with a copy of its first texel.
struct Texture {
  std::uint32_t first_texel = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
};

}  // namespace mpitrace
