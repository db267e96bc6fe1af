#pragma once

#include <cstdint>
#include <limits>

#include "common/base/names.h"
#include "common/image/channels.h"
#include "common/math/rgb.h"

namespace mpitrace {

enum class Toggle : std::uint32_t { kOn, kOff };
template <>
inline constexpr std::array kNames<Toggle> = {"on", "off"};

enum class Renderer : std::uint32_t { kWhitted, kRaycast, kZbuffer, kFlat };
template <>
inline constexpr std::array kNames<Renderer> = {"whitted", "raycast", "zbuffer", "flat"};

// What a surface that transmits does besides.
enum class GlassModel : std::uint32_t {
  // In total internal reflection, the share to be transmitted joins the mirror ray.
  kReflectsTrapped,
  // That share is lost.
  kLosesTrapped,
  // It is lost, and the surface always sends a mirror ray, even one with no weight.
  kAlwaysReflects,
};

// Phong's is (R.V)^shininess, and Blinn's (N.H)^shininess.
enum class Highlights : std::uint32_t { kPhong, kBlinn };
template <>
inline constexpr std::array kNames<Highlights> = {"phong", "blinn"};

// Indexes Scene::textures.
using TextureNumber = std::int32_t;
inline constexpr TextureNumber kNoTexture = -1;

// What rays that meet nothing see.
struct Background {
  // A gradient goes by the height, along `up`, of the ray's direction or of its origin.
  enum class Kind : std::uint32_t { kPlain, kGradientByDirection, kGradientByOrigin, kImage };

  // A gradient has it at the height `bottom`, and an image is multiplied by it.
  Rgb colour{};
  Kind kind = Kind::kPlain;
  Rgb top_colour{};
  std::array<float, 3> up{0, 1, 0};
  float bottom = 0;
  float top = 1;
  // Latitude and longitude around y. Its middle lies `turns` from +z, toward +x.
  TextureNumber image = kNoTexture;
  float turns = 0;
  // -1 where space is right-handed.
  float winding = 1;
};

// At a distance r, a surface keeps the share (end - r) / (end - start), exp(-x) or exp(-x^2) of its
// colour, where x = density (r - start).
struct Fog {
  enum class Kind : std::uint32_t { kNone, kLinear, kExponential, kSquared };

  Kind kind = Kind::kNone;
  float start = 0;
  float end = 1;
  float density = 1;
  Rgb colour;
  // Whether eye rays measure r from the camera's plane.
  Toggle planar = Toggle::kOff;
};

// How much of its surroundings, weighted by the cosine, a point finds open.
struct Occlusion {
  // Rays for each surface that a sample meets; 0 is off.
  int rays = 0;
  float reach = std::numeric_limits<float>::infinity();
  // Open sky lights the diffuse term with this. If it is black, the ambient term is dimmed instead.
  Rgb sky;
};

struct Sampling {
  // At stratified, random places in each pixel and on the lens. One lies at the centre of both.
  int samples = 1;
  // If positive, a pixel is done once its range of values, over the root of its samples, is less.
  float adaptive = 0;
  // Shadow rays toward a light with an area, for each surface that a sample meets.
  int light_rays = 1;
  std::uint32_t seed = 0;
};

// What holds for every ray of a picture.
struct RenderParams {
  // Levels of rays: 1 is eye rays only, and 0 gives black.
  int depth = 5;
  Rgb ambient;
  Background background;
  Renderer renderer = Renderer::kWhitted;
  Toggle zbuffer_sort = Toggle::kOn;
  // Caps the sum of ambient and diffuse light at 1 before it meets the surface's colour.
  Toggle saturate = Toggle::kOff;
  GlassModel glass = GlassModel::kReflectsTrapped;
  // Square cells, `pixels_across` wide, each get the mean of an even grid of samples.
  int samples_across = 1;
  int pixels_across = 1;
  // In place of that grid.
  Sampling sampling;
  Occlusion occlusion;
  Fog fog;
  Channels channels;
  Toggle shadows = Toggle::kOn;
  Highlights highlights = Highlights::kPhong;
  // Whether a light's falloff, its soft edge and what it shines through dim its highlights too.
  Toggle dims_highlights = Toggle::kOn;
  // Whether a smooth triangle's side is that of its corners' order, and not of its blended normal.
  Toggle sides_by_winding = Toggle::kOff;
  // Whether each ray that the depth forbids adds the whole background instead.
  Toggle background_beyond_depth = Toggle::kOff;
  // Along one path, surfaces with an opacity under 1 are invisible after this many.
  int max_translucent_surfaces = std::numeric_limits<int>::max();

  // Of a cell.
  int samples() const {
    return sampling.samples > 1 ? sampling.samples : samples_across * samples_across;
  }
};

}  // namespace mpitrace
