#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/names.h"
#include "common/formats/conventions.h"
#include "common/image/encoding.h"
#include "common/scene/scene.h"

namespace mpitrace {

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
  RenderParams params;
  Encoding encoding;
  // Whether a flag or the file has given these numbers of the rules.
  bool counts_light_rays = false;
  bool counts_occlusion_rays = false;

  // All of them, if it is empty.
  std::optional<FrameRange> frames;
  // Frames in a turn; 0 is none.
  int turntable = 0;
  std::optional<Vec3> pivot;

  Conventions conventions;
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
  // The extension of the one format that heeds it; empty if all do.
  std::string_view sole_format{};
};

// The names of those that other code singles out.
inline constexpr std::string_view kResolutionSetting = "resolution";
inline constexpr std::string_view kCameraSetting = "camera";
inline constexpr std::string_view kFramesSetting = "frames";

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
