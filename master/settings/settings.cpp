#include "master/settings/settings.h"

#include <limits>

#include "master/limits.h"
#include "master/text/numbers.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

constexpr int kAnyCount = std::numeric_limits<int>::max();

// The parts of Settings that hold a setting's field.
template <class Value>
Value& field_in(Settings& settings, Value Settings::*field) {
  return settings.*field;
}

template <class Value>
Value& field_in(Settings& settings, Value TraceRules::*field) {
  return settings.rules.*field;
}

template <class Value>
Value& field_in(Settings& settings, Value Encoding::*field) {
  return settings.encoding.*field;
}

template <class Enum, class Owner>
Setting choice(std::string_view name, std::string_view group, Enum Owner::*field,
               std::string_view help) {
  return {name,
          group,
          joined(kNames<Enum>, "|"),
          help,
          [=](Settings& settings, std::string_view text) {
            const bool american = equal_ignoring_case(text, "center");
            field_in(settings, field) = parse_choice<Enum>(american ? "centre" : text);
          },
          [=](Settings settings) { return std::string(name_of(field_in(settings, field))); }};
}

Setting count(std::string_view name, int TraceRules::*field, int most, std::string_view help) {
  return {name,
          "Tracing",
          "N",
          help,
          [=](Settings& settings, std::string_view text) {
            settings.rules.*field = parse_whole(text, 1, most);
          },
          [=](const Settings& settings) { return std::to_string(settings.rules.*field); }};
}

void apply_resolution(Settings& settings, std::string_view text) {
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) {
    throw InputError(fmt::format("must be WIDTHxHEIGHT, such as 800x600, not {}", in_quotes(text)));
  }
  settings.resolution = {parse_whole(text.substr(0, cross), 1, kAnyCount),
                         parse_whole(text.substr(cross + 1), 1, kAnyCount)};
}

std::string show_resolution(const Settings& settings) {
  return fmt::format("{}x{}", settings.resolution.width, settings.resolution.height);
}

void apply_camera(Settings& settings, std::string_view text) {
  settings.camera =
      equal_ignoring_case(text, "all") ? kAllCameras : parse_whole(text, 1, kAnyCount);
}

std::string show_camera(const Settings& settings) {
  return settings.camera == kAllCameras ? "all" : std::to_string(settings.camera);
}

void apply_gamma(Settings& settings, std::string_view text) {
  const bool srgb = equal_ignoring_case(text, "srgb");
  const double exponent = srgb ? 1 : to_number(text).value_or(0);
  if (exponent <= 0) {
    throw InputError(fmt::format("must be a positive number or srgb, not {}", in_quotes(text)));
  }
  settings.encoding.gamma = {exponent, srgb};
}

std::string show_gamma(const Settings& settings) {
  const Gamma gamma = settings.encoding.gamma;
  return gamma.srgb ? "srgb" : fmt::format("{}", gamma.exponent);
}

}  // namespace

const std::vector<Setting>& all_settings() {
  constexpr std::string_view kConventions = "Conventions of .rt files";
  static const std::vector<Setting> settings = {
      {"resolution", "Output", "WxH", "Picture size (default: the scene's, or 1920x1080)",
       apply_resolution, show_resolution},
      {"camera", "Output", "N|all", "Which camera, from 1; all adds -camN to each name",
       apply_camera, show_camera},
      {"gamma", "Output", "G|srgb", "Gamma of PPM and PNG files (default 1)", apply_gamma,
       show_gamma},
      choice("exr-type", "Output", &Encoding::exr_type, "EXR sample type (default half)"),
      choice("exr-compression", "Output", &Encoding::exr_compression,
             "EXR compression, all lossless (default zips)"),

      count("depth", &TraceRules::depth, kMaxDepth,
            "Levels of rays; 1 is eye rays only (default: the scene's, or 5)"),
      choice("renderer", "Tracing", &TraceRules::renderer,
             "whitted has shadows and recursion, the others do not (default whitted)"),
      choice("zbuffer-sort", "Tracing", &TraceRules::zbuffer_sort,
             "Whether the z-buffer draws front to back (default on)"),
      choice("saturate", "Tracing", &TraceRules::saturate,
             "Cap ambient plus diffuse light at 1 before the surface colour (default off)"),
      count("antialias", &TraceRules::samples_across, kMaxSamplesAcross,
            "Take NxN samples in each pixel (default 1)"),
      count("fast", &TraceRules::pixels_across, kMaxPictureSide,
            "Take one sample for NxN pixels (default 1)"),

      choice("fov-axis", kConventions, &Settings::fov_axis,
             "What the field of view spans (default horizontal)"),
      choice("handedness", kConventions, &Settings::handedness,
             "left has +x on the right when looking along +z (default left)"),
      choice("cylinder-origin", kConventions, &Settings::cylinder_origin,
             "A cylinder's point (auto: base if the first camera is c, centre if C)"),
      choice("cylinder-caps", kConventions, &Settings::cylinder_caps,
             "A cylinder's ends (auto: off if the first camera is c, on if C)"),
      choice("cone-origin", kConventions, &Settings::cone_origin, "A cone's point (default apex)"),
  };
  return settings;
}

Assignment checked_assignment(const Setting& setting, std::string_view value) {
  Settings trial;
  setting.apply(trial, value);
  return {&setting, std::string(value)};
}

}  // namespace mpitrace
