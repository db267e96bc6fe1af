#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

#include "common/math/rgb.h"
#include "common/scene/projected_texture.h"
#include "common/scene/render_params.h"
#include "common/scene/textures.h"

namespace mpitrace {

enum class Metal : std::uint32_t {
  kNone,
  // The highlights and the mirror ray take the surface's colour.
  kHighlightsAndMirror,
  // Only the highlights take the surface's colour, which replaces the lights' colours.
  kHighlights,
};

// What an image map does. Unless it says otherwise, it multiplies the term of its name. Maps that
// often share an image are neighbours, so that the kernel looks it up once.
enum MapRole : std::uint8_t {
  kColourMap,
  kAlphaMap,
  // This multiplies the ambient term.
  kOcclusionMap,
  // The roughness that results replaces the highlight's strength and shininess.
  kRoughnessMap,
  kMetallicMap,
  kSpecularMap,
  kShininessMap,
  kEmissionMap,
  kTransmissionMap,
  // This holds normals in tangent space, as in glTF. Its gain scales their x and y.
  kNormalMap,
  // This holds heights. White is higher than black by `bump_height` times a repeat's width.
  kBumpMap,
  kMapRoles,
};

// What a model's alpha does. That is the product of its alpha map and its vertices' alpha.
enum class AlphaMode : std::uint32_t {
  kOpaque,
  // The surface is cut away where alpha is under `alpha_cutoff`.
  kMask,
  // Alpha multiplies the opacity.
  kBlend,
};

enum class Transmission : std::uint32_t {
  kPlain,
  // As in glTF, the transmitted share takes the surface's colour and replaces that much of the
  // diffuse term. Metal transmits nothing.
  kVolume,
  // This is as kVolume, but the ray goes straight on, and the ior only sets the Fresnel term.
  kThinWalled,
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
  // The index is a MapRole.
  std::array<MapNumber, kMapRoles> maps = no_maps();
  float bump_height = 0.01F;
  // A projected texture multiplies the surface's colour too, but needs no UV coordinates.
  ProjectionNumber projection = kNoProjection;

  // These select a range of Scene::clips. The surface is cut away on the outer side of each plane.
  std::uint32_t first_clip = 0;
  std::uint32_t clips = 0;

  // Only a model's materials have the remaining terms, or maps other than of colour and bumps.
  AlphaMode alpha_mode = AlphaMode::kOpaque;
  float alpha_cutoff = 0;
  Toggle vertex_alpha = Toggle::kOff;
  // A metallic surface has coloured highlights. The smoother it is, the more of its diffuse term
  // becomes a coloured mirror ray.
  float metallic = 0;
  float roughness = 1;
  Transmission transmission = Transmission::kPlain;
  // This tint multiplies the mirror ray's colour.
  Rgb mirror_tint = Rgb::grey(1);

  static constexpr std::array<MapNumber, kMapRoles> no_maps() {
    std::array<MapNumber, kMapRoles> none{};
    none.fill(kNoMap);
    return none;
  }

  bool has(MapRole role) const { return maps[role] != kNoMap; }
  bool has_pattern() const {
    return checker == Toggle::kOn || maps != no_maps() || has_patterned_shadow();
  }
  // Returns whether the light that a shadow ray keeps depends on where it hits the surface.
  bool has_patterned_shadow() const {
    return has(kAlphaMap) || has(kTransmissionMap) || vertex_alpha == Toggle::kOn ||
           alpha_mode == AlphaMode::kMask;
  }
  bool has_model_terms() const {
    return alpha_mode != AlphaMode::kOpaque || metallic > 0 ||
           transmission != Transmission::kPlain || mirror_tint != Rgb::grey(1) ||
           std::any_of(&maps[kAlphaMap], &maps[kNormalMap],
                       [](MapNumber map) { return map != kNoMap; });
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
  // If on, a model's triangle is not there for an eye or a light that is behind it.
  Toggle single_sided = Toggle::kOff;
  ExtendedMaterial extended{};

  auto operator<=>(const Material&) const = default;
};

// glTF's microfacet model becomes a highlight of about the same width and strength. For the
// roughness r, its strength is kSmoothSpecular (1 - r)^2, and its shininess is 1 / (2 r^4) within
// these bounds.
inline constexpr float kSmoothSpecular = 0.6F;
inline constexpr float kRoughShininess = 2;
inline constexpr float kSmoothShininess = 1000;

// The kernel stores a material's number in 24 bits.
inline constexpr std::uint32_t kMaxMaterials = (1U << 24U) - 1;

// Colour is kept apart from the material so that a million colours need only one material.
struct Appearance {
  Rgb colour;
  std::uint32_t material = 0;
};

}  // namespace mpitrace
