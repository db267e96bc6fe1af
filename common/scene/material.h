#pragma once

#include <compare>
#include <cstdint>

#include "common/math/rgb.h"
#include "common/scene/projected_texture.h"
#include "common/scene/render_params.h"

namespace mpitrace {

enum class Metal : std::uint32_t {
  kNone,
  // The highlights and the mirror ray take the surface's colour.
  kHighlightsAndMirror,
  // Only the highlights take the surface's colour, which replaces the lights' colours.
  kHighlights,
};

// The terms of a material that vary over a surface or with the view. Shading is faster in a scene
// that uses none of them.
struct ExtendedMaterial {
  // This multiple of the Fresnel reflectance is added to the mirror ray's weight. If the surface
  // transmits, the reflectance is taken out of the transmitted fraction.
  float fresnel = 0;
  // The tint multiplies the refracted ray's colour.
  Rgb tint = Rgb::grey(1);
  Metal metal = Metal::kNone;
  // The diffuse term loses the fraction outline * (1 - (N.V)^2)^outline_power.
  float outline = 0;
  float outline_power = 1;
  // If the opacity is under 1, the transmitted ray has the weight 1 - opacity.
  float opacity = 1;
  // If on, all the other terms are multiplied by the opacity.
  Toggle fades = Toggle::kOff;
  // If on, the opacity becomes (1 + cos(pi (1 - opacity) N.V))^2 / 4.
  Toggle opaque_at_rim = Toggle::kOff;

  // A pattern repeats this many times in one unit of u and of v. Each repeat of a checker has two
  // by two squares.
  std::array<float, 2> uv_scale{1, 1};
  Toggle checker = Toggle::kOff;
  Rgb checker_colour{};
  // The texture multiplies the surface's colour.
  TextureNumber texture = kNoTexture;
  // The bump map holds heights. White is higher than black by `bump_height` times a repeat's width.
  TextureNumber bump = kNoTexture;
  float bump_height = 0.01F;
  // A projected texture multiplies the surface's colour too, but needs no UV coordinates.
  ProjectionNumber projection = kNoProjection;

  // These select a range of Scene::clips. The surface is cut away on the outer side of each plane.
  std::uint32_t first_clip = 0;
  std::uint32_t clips = 0;

  bool has_pattern() const {
    return checker == Toggle::kOn || texture != kNoTexture || bump != kNoTexture;
  }
  auto operator<=>(const ExtendedMaterial&) const = default;
};

// The coefficients of the shading model. With the sums over the lights that reach it, a surface of
// colour K shows
//
//   K * (emit + ambient * scene's ambient + diffuse * sum(light * N.L)) + emission
//     + specular * sum(light * (R.V)^shininess) + reflect * mirror ray + transmit * refracted ray
struct Material {
  float ambient = 1;
  float diffuse = 1;
  float emit = 0;
  Rgb emission{};
  Rgb specular{};
  float shininess = 32;
  float reflect = 0;
  float transmit = 0;
  float ior = 1;
  // If on, the surface receives shadows.
  Toggle shadows = Toggle::kOn;
  // A shadow ray keeps this fraction of its light each time that it passes through the surface.
  Rgb shadow_transmittance{};
  Toggle fogged = Toggle::kOn;
  ExtendedMaterial extended{};

  auto operator<=>(const Material&) const = default;
};

// The kernel stores a material's number in 24 bits.
inline constexpr std::uint32_t kMaxMaterials = (1U << 24U) - 1;

// Colour is kept apart from the material so that a million colours need only one material.
struct Appearance {
  Rgb colour;
  std::uint32_t material = 0;
};

}  // namespace mpitrace
