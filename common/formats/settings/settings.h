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
#include "common/formats/settings/looks.h"
#include "common/image/encoding.h"
#include "common/scene/scene.h"

namespace mpitrace {

struct FrameRange {
  int first = 0;
  int last = 0;
  int step = 1;

  int count() const { return (last - first) / step + 1; }
  bool contains(int frame) const {
    return frame >= first && frame <= last && (frame - first) % step == 0;
  }
  // Returns the range as --frames takes it.
  std::string text() const;
};

inline constexpr int kAllCameras = 0;

// What an animation's lights are fixed to.
enum class LightFrame : std::uint8_t { kWorld, kCamera };
template <>
inline constexpr std::array kNames<LightFrame> = {"world", "camera"};

// The options that change the picture, and so can come from a flag or from the scene's file.
struct Settings {
  Resolution resolution;
  // This is a camera's number, counted from 1, or kAllCameras.
  int camera = 1;
  Rect crop;
  RenderParams params;
  Encoding encoding;
  // These say whether a flag or the file has given the ray counts in `params`.
  bool light_rays_given = false;
  bool occlusion_rays_given = false;

  // Without a range, all frames are rendered.
  std::optional<FrameRange> frames;
  // This is the number of frames in one revolution, or 0 for no turntable.
  int turntable = 0;
  std::optional<Vec3> pivot;
  LightFrame lights = LightFrame::kWorld;

  Looks looks;
  Framing framing;
  Conventions conventions;
};

// The description of one setting: its name, its help, and how its value is parsed and printed.
struct Setting {
  std::string_view name;
  // --help lists the setting under this heading.
  std::string_view group;
  // This is how --help and messages show the value, such as "WxH".
  std::string form;
  std::string_view help;
  // Parses and stores a value. Throws InputError, with a message written to follow `name`.
  std::function<void(Settings&, std::string_view)> apply;
  std::function<std::string(const Settings&)> show;
  // This is the extension of the only format that uses the setting, or empty if all formats do.
  std::string_view sole_format{};

  // Returns the name as Americans spell it, or nothing if that is the same.
  std::string other_name() const;
  bool applies_to(std::string_view format) const {
    return sole_format.empty() || sole_format == format;
  }
};

// Other code refers to these settings by name.
inline constexpr std::string_view kResolutionSetting = "resolution";
inline constexpr std::string_view kCameraSetting = "camera";
inline constexpr std::string_view kFramesSetting = "frames";
inline constexpr std::string_view kFrameSetting = "frame";
inline constexpr std::string_view kTrajectorySetting = "trajectory";
inline constexpr std::string_view kLightsSetting = "lights";
inline constexpr std::string_view kMipMapsSetting = "mip-maps";
// The settings under this heading decide the size and the encoding of the files.
inline constexpr std::string_view kOutputGroup = "Output";

// Returns the one table of settings, which serves the flags, the `set` lines and the timings file.
const std::vector<Setting>& all_settings();

// Returns null if no setting has the name.
const Setting* find_setting(std::string_view name);

// A setting, and a value that it is known to accept.
struct Assignment {
  const Setting* setting;
  std::string value;
  // This is the flag that the user typed, if it is not the setting's own.
  std::string_view alias{};

  std::string flag() const;
};

// Throws as Setting::apply does.
Assignment checked_assignment(const Setting& setting, std::string_view value);

bool is_assigned(const std::vector<Assignment>& assignments, std::string_view name);

// Returns the default settings with the assignments applied.
Settings settings_of(const std::vector<Assignment>& assignments);

}  // namespace mpitrace
