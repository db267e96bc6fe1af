#include "common/formats/settings/looks.h"

#include <charconv>

#include "common/formats/particles/selection_text.h"
#include "common/formats/settings/setting_group.h"

namespace mpitrace {
namespace {

template <class Result>
ValueList<Result> parse_value_list(std::string_view text, std::string_view form,
                                   std::optional<Result> (*parse)(std::string_view)) {
  ValueList<Result> list;
  if (text.empty()) return list;
  for (const std::string& part : parts_of(text, ",", 0, {})) {
    const std::size_t colon = part.rfind(':');
    const std::optional<Result> value = parse(std::string_view(part).substr(colon + 1));
    if (!value || colon == 0)
      throw InputError(fmt::format("must be {}, not {}", form, in_quotes(text)));
    if (colon == std::string::npos) {
      list.for_all = value;
    } else {
      list.by_label.emplace_back(part.substr(0, colon), *value);
    }
  }
  return list;
}

std::optional<float> parse_radius(std::string_view text) {
  const double radius = to_number(text).value_or(-1);
  if (radius < 0) return std::nullopt;
  if (radius > kMaxMagnitude)
    throw InputError(fmt::format("is beyond the limit of {:g}", kMaxMagnitude));
  return static_cast<float>(radius);
}

std::optional<PackedColour> parse_hex_colour(std::string_view text) {
  if (text.starts_with('#')) text.remove_prefix(1);
  PackedColour colour = 0;
  if (std::from_chars(text.begin(), text.end(), colour, 16).ptr != text.end()) return std::nullopt;
  if (text.size() == 3)
    return ((colour & 0xf00U) << 8U | (colour & 0xf0U) << 4U | (colour & 0xfU)) * 17;
  return text.size() == 6 ? std::optional(colour) : std::nullopt;
}

// `otherwise` is the word for the default.
Setting text_setting(std::string_view name, std::string form, std::string Looks::*field,
                     std::string_view otherwise, std::string_view help,
                     void (*check)(std::string_view) = nullptr) {
  return {name,
          kLooksGroup,
          std::move(form),
          help,
          [=](Settings& settings, std::string_view text) {
            if (text.size() > 1 && text.starts_with('"') && text.find('"', 1) == text.size() - 1)
              text = text.substr(1, text.size() - 2);
            text = trimmed(text);
            if (text.empty()) throw InputError("must not be empty");
            if (equal_ignoring_case(text, otherwise)) text = {};
            if (check != nullptr) check(text);
            settings.looks.*field = text;
          },
          [=](const Settings& settings) {
            const std::string& text = settings.looks.*field;
            return text.empty() ? std::string(otherwise) : printable(text);
          }};
}

// The setting's value is "auto", or else numbers, which parse(text) and show(value) convert.
template <class Field>
Setting optional_setting(std::string_view name, std::string_view group, std::string form,
                         Field field, std::string_view help, const auto& parse, const auto& show) {
  return {name,
          group,
          std::move(form),
          help,
          [=](Settings& settings, std::string_view text) {
            field(settings).reset();
            if (!equal_ignoring_case(text, "auto")) field(settings) = parse(text);
          },
          [=](const Settings& settings) {
            return field(settings) ? std::string(show(*field(settings))) : "auto";
          }};
}

ValueRange parse_colour_range(std::string_view text) {
  const std::vector<double> ends = numbers_of(text, 2, "LOW,HIGH", HUGE_VAL);
  if (ends[0] == ends[1]) throw InputError("must have two different ends");
  return {ends[0], ends[1]};
}

Framing::Direction parse_view(std::string_view text) {
  const std::vector<double> angles = numbers_of(text, 2, "AZIMUTH,ELEVATION, in degrees", 1e6);
  return {angles[0], angles[1]};
}

// As in a model's vertex colours, the values run to 1, or to 255 if any is over 1.
Rgb parse_background(std::string_view text) {
  constexpr std::string_view kForm = "R,G,B, from 0 to 255 or to 1, or #RRGGBB";
  if (const auto colour = text.starts_with('#') ? parse_hex_colour(text) : std::nullopt)
    return to_rgb(
        Vec3{1.0 * (*colour >> 16U), 1.0 * (*colour >> 8U & 255U), 1.0 * (*colour & 255U)} / 255);
  const std::vector<double> levels = numbers_of(text, 3, kForm, 255);
  if (std::ranges::min(levels) < 0)
    throw InputError(fmt::format("must be {}, not {}", kForm, in_quotes(text)));
  return to_rgb(Vec3{levels[0], levels[1], levels[2]} / (std::ranges::max(levels) > 1 ? 255 : 1));
}

void apply_frame(Settings& settings, std::string_view text) {
  settings.looks.frame = equal_ignoring_case(text, "all") ? Looks::kAllFrames
                         : equal_ignoring_case(text, "last")
                             ? Looks::kLastFrame
                             : parse_integer(text, 1, kMaxFrameNumber);
}

std::string show_frame(const Settings& settings) {
  const int frame = settings.looks.frame;
  return frame > 0 ? std::to_string(frame) : frame == Looks::kAllFrames ? "all" : "last";
}

// Returns the setting, which then refuses 0.
Setting positive(Setting setting) {
  setting.apply = [apply = setting.apply](Settings& settings, std::string_view text) {
    if (const double value = to_number(text).value_or(0); value < 1 / kMaxMagnitude)
      throw InputError(fmt::format("must be a positive number, not {}", in_quotes(text)));
    apply(settings, text);
  };
  return setting;
}

}  // namespace

std::optional<ValueList<float>> parse_radii(std::string_view text) {
  if (!text.empty() && !to_number(text) && text.find_first_of(":,") == std::string_view::npos)
    return std::nullopt;
  const ValueList<float> radii = parse_value_list(
      text, "a positive number, a column, or a list such as 1:0.5,2:0.7", parse_radius);
  if (radii.for_all == 0.0F && radii.by_label.empty()) throw InputError("must not be 0");
  return radii;
}

ValueList<PackedColour> parse_colours(std::string_view text) {
  return parse_value_list(text, "a list such as O:#ff0000,2:#3060ff", parse_hex_colour);
}

std::vector<Setting> look_settings() {
  constexpr SettingGroup kLooks{kLooksGroup};
  constexpr SettingGroup kFraming{kFramingGroup};
  return {
      text_setting(
          "radius", "X|COLUMN|LIST", &Looks::radius, "auto",
          "Such as 0.7, c_r or 1:0.5,2:0.7 (default: the file's, the element's, or touching)",
          [](std::string_view text) { parse_radii(text); }),
      positive(kLooks.amount("radius-scale", kField<&Settings::looks, &Looks::radius_scale>,
                             "Multiplies the radius (default 1)")),
      text_setting(
          "colour-by", "COLUMN|none", &Looks::colour_by, "auto",
          "Such as element, type, chain or z (default: the file's colours, element or type)"),
      text_setting("colours", "LIST", &Looks::colours, "auto",
                   "By type or element, such as O:#ff0000,2:#3060ff",
                   [](std::string_view text) { parse_colours(text); }),
      kLooks.choice("colour-map", kField<&Settings::looks, &Looks::colour_map>,
                    "For a column of numbers (default viridis)"),
      optional_setting(
          "colour-range", kLooksGroup, "LOW,HIGH", kField<&Settings::looks, &Looks::colour_range>,
          "The map's ends (default: the first frame's range)", parse_colour_range,
          [](ValueRange range) { return fmt::format("{},{}", range.low, range.high); }),
      text_setting("select", "CONDITION", &Looks::select, "all", "Such as 'type!=3 and c_pe<-3'",
                   [](std::string_view text) { parse_selection(text); }),
      kLooks.choice("cell", kField<&Settings::looks, &Looks::cell>,
                    "Draw the edges of the simulation's box (default off)"),
      text_setting(kTrajectorySetting, "FILE", &Looks::trajectory, "none",
                   "Take the coordinates from this .dcd or .xtc file"),
      {kFrameSetting, kLooksGroup, "N|last", "Show only this frame, as a still", apply_frame,
       show_frame},

      optional_setting("up", kFramingGroup, "x|y|z", kField<&Settings::framing, &Framing::up>,
                       "The axis that points up (default z; y for a model)", parse_choice<Axis>,
                       name_of<Axis>),
      optional_setting("view", kFramingGroup, "AZIMUTH,ELEVATION",
                       kField<&Settings::framing, &Framing::view>,
                       "Where the eye is, in degrees; 0,0 is in front, and 0,90 above", parse_view,
                       [](Framing::Direction view) {
                         return fmt::format("{},{}", view.azimuth, view.elevation);
                       }),
      positive(kFraming.amount("zoom", kField<&Settings::framing, &Framing::zoom>,
                               "Magnifies the picture's middle (default 1)")),
      kFraming.choice("ortho", kField<&Settings::framing, &Framing::ortho>,
                      "No perspective (default off)"),
      optional_setting(
          "background", kFramingGroup, "R,G,B", kField<&Settings::framing, &Framing::background>,
          "From 0 to 255, or to 1 (default: dark grey)", parse_background,
          [](Rgb colour) { return fmt::format("{},{},{}", colour.r, colour.g, colour.b); }),
  };
}

std::string flags_for(const Looks& looks, bool with_frame) {
  Settings asked;
  asked.looks = looks;
  std::string flags;
  for (const Setting& setting : all_settings()) {
    const std::string value = setting.show(asked);
    const bool picks_frame = setting.name == kFrameSetting || setting.name == kTrajectorySetting;
    if (value != setting.show({}) && (with_frame || !picks_frame))
      flags += fmt::format(" --{} {}", setting.name, quoted_for_shell(value));
  }
  return flags;
}

}  // namespace mpitrace
