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

// How a transmitting surface treats total internal reflection and its mirror ray.
enum class GlassModel : std::uint32_t {
  // In total internal reflection (TIR), the transmitted fraction is added to the mirror ray.
  kReflectsTir,
  // In total internal reflection (TIR), the transmitted fraction is lost.
  kDropsTir,
  // As with kDropsTir, but the surface always casts a mirror ray, even one of zero weight.
  kAlwaysReflects,
};

// With the shininess n, Phong's highlight is (R.V)^n, and Blinn's is t^n for t = N.H. Schlick's is
// t / (n - n t + t), which is wider than Blinn's.
enum class Highlights : std::uint32_t { kPhong, kBlinn, kSchlick, kNone };
template <>
inline constexpr std::array kNames<Highlights> = {"phong", "blinn", "schlick", "none"};

// An index into Scene::textures.
using TextureNumber = std::int32_t;
inline constexpr TextureNumber kNoTexture = -1;

// The colour of rays that hit nothing.
struct Background {
  // A gradient depends on the height, along `up`, of the ray's direction or of its origin.
  enum class Kind : std::uint32_t { kPlain, kGradientByDirection, kGradientByOrigin, kImage };

  // A gradient runs from this colour at the height `bottom` to `top_colour` at `top`. An image is
  // multiplied by this colour.
  Rgb colour{};
  Kind kind = Kind::kPlain;
  Rgb top_colour{};
  std::array<float, 3> up{0, 1, 0};
  float bottom = 0;
  float top = 1;
  // The image is a latitude-longitude map around y. Its centre lies `turns` of a full turn from +z,
  // toward +x if `handedness_sign` is 1.
  TextureNumber image = kNoTexture;
  float turns = 0;
  // `handedness_sign` is -1 in a right-handed scene, which mirrors x.
  float handedness_sign = 1;
};

// A surface at the distance r keeps a fraction of its colour: (end - r) / (end - start) in linear
// fog, exp(-x) in exponential fog and exp(-x^2) in squared fog, where x = density (r - start).
struct Fog {
  enum class Kind : std::uint32_t { kNone, kLinear, kExponential, kSquared };

  Kind kind = Kind::kNone;
  float start = 0;
  float end = 1;
  float density = 1;
  Rgb colour;
  // If on, eye rays measure r from the camera's plane.
  Toggle planar = Toggle::kOff;
};

// Ambient occlusion: the cosine-weighted fraction of a point's hemisphere that is unoccluded.
struct Occlusion {
  // Each hit of each sample casts this many rays. 0 turns ambient occlusion off.
  int rays = 0;
  float max_distance = std::numeric_limits<float>::infinity();
  // Unoccluded sky lights the diffuse term with this colour. If the colour is black, occlusion dims
  // the ambient term instead.
  Rgb sky;
};

struct Sampling {
  // Samples lie at stratified, random positions in each pixel and on the lens. If there is only one
  // sample, it lies at the centre of both.
  int samples = 1;
  // If this threshold is positive, a pixel is finished once the range of its values, divided by the
  // square root of its sample count, is under the threshold.
  float adaptive = 0;
  // Each hit of each sample casts this many shadow rays toward each area light.
  int light_rays = 1;
  std::uint32_t seed = 0;
};

// The parameters that apply to every ray of a picture.
struct RenderParams {
  // The ray tree has at most this many levels: 1 is eye rays only, and 0 gives black.
  int depth = 5;
  Rgb ambient;
  Background background;
  // Unless this is plain, rays that have been reflected see it in place of the background.
  Background surroundings;
  Renderer renderer = Renderer::kWhitted;
  // If on, the z-buffer renderer takes the shapes from front to back.
  Toggle zbuffer_sort = Toggle::kOn;
  // If on, the sum of ambient and diffuse light is capped at 1 before the surface's colour
  // multiplies it.
  Toggle saturate = Toggle::kOff;
  GlassModel glass = GlassModel::kReflectsTir;
  // The picture is divided into square cells, `pixels_across` pixels wide. Each cell gets the mean
  // of a regular grid of `samples_across` by `samples_across` samples.
  int samples_across = 1;
  int pixels_across = 1;
  // Random sampling replaces that grid if `sampling.samples` is over 1.
  Sampling sampling;
  Occlusion occlusion;
  Fog fog;
  Channels channels;
  Toggle shadows = Toggle::kOn;
  Highlights highlights = Highlights::kPhong;
  // If on, a light's falloff, its soft edge and transparent shapes in its path dim its highlights
  // as well as its diffuse light.
  Toggle dims_highlights = Toggle::kOn;
  // If on, a smooth triangle's winding order decides which side a ray hits. Otherwise its
  // interpolated normal decides.
  Toggle sides_by_winding = Toggle::kOff;
  // If on, shadow rays that graze a smooth triangle start from the curved surface that its normals
  // describe, so that a coarse mesh's facets do not shadow each other.
  Toggle lifts_shadow_rays = Toggle::kOff;
  // If on, image maps are averaged over each ray's footprint.
  Toggle mip_maps = Toggle::kOff;
  // If on, each ray that `depth` cuts off adds the background instead, unscaled by the surface's
  // `reflect` or `transmit`.
  Toggle background_beyond_depth = Toggle::kOff;
  // After a path has passed through this many surfaces, translucent surfaces are invisible to it.
  int max_translucent_surfaces = std::numeric_limits<int>::max();

  // Returns the number of samples in each cell.
  int samples() const {
    return sampling.samples > 1 ? sampling.samples : samples_across * samples_across;
  }
};

}  // namespace mpitrace
