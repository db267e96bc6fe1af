#pragma once

#include <compare>
#include <cstdint>

#include "common/math/rgb.h"
#include "common/scene/render_params.h"

namespace mpitrace {

enum class Metal : std::uint32_t {
  kNone,
  // The highlights and the mirror ray take the surface's colour.
  kWhole,
  // Only the highlights do, in place of the lights' colours.
  kHighlights,
};

// The terms of a material that vary over a surface or with the view. A scene without any shades
// faster.
struct ExtendedMaterial {
  // How far Fresnel's reflectance goes to the mirror ray, out of the transmitted share if any.
  float fresnel = 0;
  // Multiplies the refracted ray.
  Rgb tint = Rgb::grey(1);
  Metal metal = Metal::kNone;
  // Dims the diffuse term by outline * (1 - (N.V)^2)^outline_power.
  float outline = 0;
  float outline_power = 1;
  // Under 1, the rest is the share of the transmitted ray.
  float opacity = 1;
  // Whether all other terms are multiplied by the opacity.
  Toggle fades = Toggle::kOff;
  // Whether the opacity becomes (1 + cos(pi (1 - opacity) N.V))^2 / 4.
  Toggle opaque_at_rim = Toggle::kOff;

  // Patterns repeat so often in a unit of the shape's chart. A tile has two checks by two.
  std::array<float, 2> uv_scale{1, 1};
  Toggle checked = Toggle::kOff;
  Rgb check_colour{};
  // Multiplies the colour.
  TextureNumber texture = kNoTexture;
  // Heights. White stands `bump_height` times a tile's width above black.
  TextureNumber bump = kNoTexture;
  float bump_height = 0.01F;

  // A run of Scene::clips. The surface is not there on the outer side of any.
  std::uint32_t first_clip = 0;
  std::uint32_t clips = 0;

  bool has_pattern() const {
    return checked == Toggle::kOn || texture != kNoTexture || bump != kNoTexture;
  }
  auto operator<=>(const ExtendedMaterial&) const = default;
};

// How a surface of colour K answers light. With the sums over the lights that reach it,
//
//   K * (emit + ambient * scene's ambient + diffuse * sum(light * N.L)) + glow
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
  // Whether shadows fall on it.
  Toggle shadows = Toggle::kOn;
  // What a shadow ray keeps at each crossing.
  Rgb shadow_transmittance{};
  Toggle fogged = Toggle::kOn;
  ExtendedMaterial extended{};

  auto operator<=>(const Material&) const = default;
};

// The kernel numbers them in 24 bits.
inline constexpr std::uint32_t kMaxMaterials = (1U << 24U) - 1;

// Colour is kept apart from the material so that a million colours need only one material.
struct Appearance {
  Rgb colour;
  std::uint32_t material = 0;
};

}  // namespace mpitrace
