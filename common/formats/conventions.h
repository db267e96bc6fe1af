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
enum class Transparency : std::uint8_t { kPlain, kVmd, kRaster3d };
template <>
inline constexpr std::array kNames<Transparency> = {"plain", "vmd", "raster3d"};

// The settings that only one reader uses: the first group is for .dat files, the second for .rt.
struct Conventions {
  Transparency transparency = Transparency::kPlain;
  Toggle shadow_filter = Toggle::kOn;
  float light_scale = 1;

  FovAxis fov_axis = FovAxis::kHorizontal;
  Handedness handedness = Handedness::kLeft;
  CylinderOrigin cylinder_origin = CylinderOrigin::kAuto;
  AutoToggle cylinder_caps = AutoToggle::kAuto;
  ConeOrigin cone_origin = ConeOrigin::kApex;
};

struct Setting;
std::vector<Setting> convention_settings();

}  // namespace mpitrace
