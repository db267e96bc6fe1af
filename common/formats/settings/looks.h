#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/names.h"
#include "common/math/rgb.h"
#include "common/scene/particles/style.h"
#include "common/scene/render_params.h"

namespace mpitrace {

enum class ColourMap : std::uint8_t {
  kViridis,
  kPlasma,
  kInferno,
  kMagma,
  kCividis,
  kCoolwarm,
  kTurbo,
  kGrey
};
template <>
inline constexpr std::array kNames<ColourMap> = {"viridis", "plasma",   "inferno", "magma",
                                                 "cividis", "coolwarm", "turbo",   "grey"};

// How particles are shown. The texts are as typed, and an empty one asks for the default.
struct Looks {
  static constexpr int kAllFrames = 0;
  static constexpr int kLastFrame = -1;

  std::string radius;
  float radius_scale = 1;
  std::string colour_by;
  std::string colours;
  ColourMap colour_map = ColourMap::kViridis;
  std::optional<ValueRange> colour_range;
  std::string select;
  Toggle cell = Toggle::kOff;
  std::string trajectory;
  int frame = kAllFrames;
};

enum class Axis : std::uint8_t { kX, kY, kZ };
template <>
inline constexpr std::array kNames<Axis> = {"x", "y", "z"};

// How a model or a particle file is seen when it is given alone.
struct Framing {
  // These are in degrees.
  struct Direction {
    double azimuth;
    double elevation;
  };

  std::optional<Axis> up;
  std::optional<Direction> view;
  float zoom = 1;
  Toggle ortho = Toggle::kOff;
  std::optional<Rgb> background;
};

// A value for all particles, and values by type or element.
template <class Result>
struct ValueList {
  std::optional<Result> for_all;
  std::vector<std::pair<std::string, Result>> by_label;
};

// These two throw InputError, with a message that is written to follow the setting's name. The
// first returns nothing for the name of a column.
std::optional<ValueList<float>> parse_radii(std::string_view text);
ValueList<PackedColour> parse_colours(std::string_view text);

struct Setting;

// The settings under these headings are those of Looks and of Framing.
inline constexpr std::string_view kLooksGroup = "Particles";
inline constexpr std::string_view kFramingGroup = "A model or particles alone";

std::vector<Setting> look_settings();

// Returns the flags that ask for the looks, each after a space, and quoted for a shell.
std::string flags_for(const Looks& looks, bool with_frame);

}  // namespace mpitrace
