#pragma once

#include "common/scene/render_params.h"
#include "common/scene/uv_mapping.h"

namespace mpitrace {

// A texture that is fixed in the scene's space, and colours whatever surface lies there: a solid
// texture, or an image that is projected onto a plane, a cylinder or a sphere.
//
// `mapping` takes a point to (u, v, w), where w is the mapped z under Wrap::kFlat, and otherwise 0.
struct ProjectedTexture {
  UvMapping mapping;
  std::array<float, 3> scale{1, 1, 1};
  std::array<float, 3> offset{};

  // Without an image, the texture is a checker. A point's cell is floor(|uvw| * scale + offset),
  // and the parity of that triple's sum indexes these colours.
  std::array<Rgb, 2> checker_colours{};

  // An image is read at the fractional part of uvw * scale + offset, where 0 and 1 are the centres
  // of its first and last texels.
  TextureNumber image = kNoTexture;
  // The MIP level goes from the finest to the coarsest as this, times the ray's path length from
  // the eye, goes from 0 to 1. Under a curved wrap, it is also divided by the mapped point's
  // length.
  float blur_rate = 0;
};

// An index into Scene::projected_textures.
using ProjectionNumber = std::int32_t;
inline constexpr ProjectionNumber kNoProjection = -1;

}  // namespace mpitrace
