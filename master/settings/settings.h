#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/names.h"
#include "common/image/encoding.h"
#include "common/scene/scene.h"

namespace mpitrace {

enum class Switch : std::uint8_t { kAuto, kOn, kOff };
template <>
inline constexpr std::array kNames<Switch> = {"auto", "on", "off"};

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

// kVmd dims a sheer surface by its opacity, and kRaster3d makes it more opaque toward its rim.
enum class Transparency : std::uint8_t { kPlain, kVmd, kRaster3d };
template <>
inline constexpr std::array kNames<Transparency> = {"plain", "vmd", "raster3d"};

struct FrameRange {
  int first = 0;
  int last = 0;
};

inline constexpr int kAllCameras = 0;

// What changes the picture, and so can come from a flag or from the scene's file.
struct Settings {
  Resolution resolution;
  // From 1, or kAllCameras.
  int camera = 1;
  Rect crop;
  TraceRules rules;
  Encoding encoding;

  // All of them, if it is empty.
  std::optional<FrameRange> frames;
  // Frames in a turn; 0 is none.
  int turntable = 0;
  std::optional<Vec3> pivot;

  Transparency transparency = Transparency::kPlain;
  Toggle shadow_filter = Toggle::kOn;
  float light_scale = 1;

  FovAxis fov_axis = FovAxis::kHorizontal;
  Handedness handedness = Handedness::kLeft;
  CylinderOrigin cylinder_origin = CylinderOrigin::kAuto;
  Switch cylinder_caps = Switch::kAuto;
  ConeOrigin cone_origin = ConeOrigin::kApex;
};

struct Setting {
  std::string_view name;
  // Its heading in --help.
  std::string_view group;
  std::string form;
  std::string_view help;
  // Throws InputError, with a message that follows the setting's name.
  std::function<void(Settings&, std::string_view)> apply;
  std::function<std::string(const Settings&)> show;
};

// The one declaration of each, for the flags, the `set` lines and the timings file.
const std::vector<Setting>& all_settings();

// A value that its setting is known to accept.
struct Assignment {
  const Setting* setting;
  std::string value;
};

// Throws as Setting::apply does.
Assignment checked_assignment(const Setting& setting, std::string_view value);

}  // namespace mpitrace
