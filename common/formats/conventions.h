#pragma once

#include <cstdint>
#include <vector>

#include "common/base/auto_toggle.h"
#include "common/scene/render_params.h"

namespace mpitrace {

enum class FovAxis : std::uint8_t { kHorizontal, kVertical };
template <>
inline constexpr std::array kNames<FovAxis> = {"horizontal", "vertical"};

enum class Handedness : std::uint8_t { kLeft, kRight };
template <>
inline constexpr std::array kNames<Handedness> = {"left", "right"};

enum class CylinderOrigin : std::uint8_t { kAuto, kBase, kCentre };
template <>
inline constexpr std::array kNames<CylinderOrigin> = {"auto", "base", "centre"};

enum class ConeOrigin : std::uint8_t { kApex, kCentre, kBase };
template <>
inline constexpr std::array kNames<ConeOrigin> = {"apex", "centre", "base"};

// kVmd dims a translucent surface by its opacity. kRaster3d makes it more opaque at its silhouette.
// The values are bit sets.
enum class Transparency : std::uint8_t { kPlain, kVmd, kRaster3d, kBoth };
template <>
inline constexpr std::array kNames<Transparency> = {"plain", "vmd", "raster3d", "both"};

constexpr Transparency operator|(Transparency a, Transparency b) {
  return static_cast<Transparency>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
constexpr bool includes(Transparency all, Transparency part) { return (all | part) == all; }

// Tachyon's shaders, from best to cheapest: kMedium drops shadows and occlusion, kLow lighting too,
// and kLowest colours too. kAuto is the one that the file names.
enum class ShaderMode : std::uint8_t { kAuto, kFull, kMedium, kLow, kLowest };
template <>
inline constexpr std::array kNames<ShaderMode> = {"auto", "full", "medium", "low", "lowest"};

// A smooth triangle's normals belong to the side that its winding gives (kOff), to the other side
// (kFlip), or to whichever side is seen (kGuess).
enum class NormalFixup : std::uint8_t { kOff, kFlip, kGuess };
template <>
inline constexpr std::array kNames<NormalFixup> = {"off", "flip", "guess"};

// The settings that only one reader uses: the first group is for .dat files, the second for .rt.
struct Conventions {
  Transparency transparency = Transparency::kPlain;
  // This is the later mode of a file that names both, which alone counted in release 0.1.0.
  Transparency last_transparency = Transparency::kPlain;
  Toggle shadow_filter = Toggle::kOn;
  float light_scale = 1;
  ShaderMode shader_mode = ShaderMode::kAuto;
  NormalFixup normal_fixup = NormalFixup::kOff;

  FovAxis fov_axis = FovAxis::kHorizontal;
  Handedness handedness = Handedness::kLeft;
  CylinderOrigin cylinder_origin = CylinderOrigin::kAuto;
  AutoToggle cylinder_caps = AutoToggle::kAuto;
  ConeOrigin cone_origin = ConeOrigin::kApex;
};

struct Setting;
std::vector<Setting> convention_settings();

}  // namespace mpitrace
