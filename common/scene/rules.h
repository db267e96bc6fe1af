#pragma once

#include <array>
#include <cstdint>

#include "common/base/names.h"
#include "common/math/rgb.h"

namespace mpitrace {

enum class Toggle : std::uint32_t { kOn, kOff };
template <>
inline constexpr std::array kNames<Toggle> = {"on", "off"};

enum class Renderer : std::uint32_t { kWhitted, kRaycast, kZbuffer, kFlat };
template <>
inline constexpr std::array kNames<Renderer> = {"whitted", "raycast", "zbuffer", "flat"};

// What a surface that transmits does besides.
enum class GlassRule : std::uint32_t {
  // In total internal reflection, the share to be transmitted joins the mirror ray.
  kReflectsTrapped,
  // That share is lost.
  kLosesTrapped,
  // It is lost, and the surface always sends a mirror ray, even one with no weight.
  kAlwaysReflects,
};

// What holds for every ray of a picture.
struct TraceRules {
  // Levels of rays: 1 is eye rays only, and 0 gives black.
  int depth = 5;
  Rgb ambient;
  Rgb background;
  Renderer renderer = Renderer::kWhitted;
  Toggle zbuffer_sort = Toggle::kOn;
  // Caps the sum of ambient and diffuse light at 1 before it meets the surface's colour.
  Toggle saturate = Toggle::kOff;
  GlassRule glass = GlassRule::kReflectsTrapped;
  // Square cells, `pixels_across` wide, each get the mean of an even grid of samples.
  int samples_across = 1;
  int pixels_across = 1;
};

}  // namespace mpitrace
