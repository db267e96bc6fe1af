#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "common/scene/render_params.h"

namespace mpitrace {

// The bits of r, g, b and alpha as half floats, none negative or infinite.
using Texel = std::array<std::uint16_t, 4>;

// An image in Scene::texels. Its rows run from the bottom up. Each row ends with an extra copy of
// its first texel, so that bilinear filtering can wrap around. A 3D texture is `depth` such images.
struct Texture {
  std::uint64_t first_texel = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t depth = 1;
  // This many consecutive textures, from this one on, form a MIP map (Williams, 1983). Each is half
  // the size of the one before.
  std::uint32_t levels = 1;

  std::size_t texels() const { return std::size_t{width + 1} * height * depth; }
};

// How a point of a surface finds its place in an image.
struct ImageLookup {
  enum class Wrap : std::uint32_t { kRepeat, kClamp, kMirror };

  TextureNumber image = kNoTexture;
  // This is 1 for the second UV coordinates, which only a model's triangles can have.
  std::uint32_t uv_set = 0;
  // Row i, times (u, v, 1), is coordinate i in the image, which spans 0 to 1.
  std::array<std::array<float, 3>, 2> transform{{{1, 0, 0}, {0, 1, 0}}};
  std::array<Wrap, 2> wraps{Wrap::kRepeat, Wrap::kRepeat};
  // If on, magnified texels are not interpolated.
  Toggle nearest = Toggle::kOff;

  auto operator<=>(const ImageLookup&) const = default;
};

// An image that varies one term of a material. Its value is base + gain * texel.
struct ImageMap {
  // A term that is one number takes this channel. kMean is that of r, g and b.
  enum class Channel : std::uint32_t { kRed, kGreen, kBlue, kAlpha, kMean };

  ImageLookup lookup;
  Channel channel = Channel::kMean;
  float base = 0;
  float gain = 1;

  auto operator<=>(const ImageMap&) const = default;
};

// An index into Scene::image_maps.
using MapNumber = std::int32_t;
inline constexpr MapNumber kNoMap = -1;

}  // namespace mpitrace
