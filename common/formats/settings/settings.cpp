#include "common/formats/settings/settings.h"

#include <fmt/format.h>

#include "common/formats/limits.h"
#include "common/formats/settings/setting_group.h"

namespace mpitrace {
namespace {

// Returns the setting, extended to call `then` after each value is applied.
Setting also(Setting setting, void (*then)(Settings&)) {
  setting.apply = [apply = setting.apply, then](Settings& settings, std::string_view text) {
    apply(settings, text);
    then(settings);
  };
  return setting;
}

// Parses one integer of a list. `name`, such as "its width", goes into the error message.
int integer_part(std::string_view text, std::string_view name, int least, int most) {
  try {
    return parse_integer(text, least, most);
  } catch (const InputError& error) {
    throw InputError(fmt::format("is wrong: {} {}", name, error.what()));
  }
}

void apply_resolution(Settings& settings, std::string_view text) {
  const auto sides = parts_of(text, "xX", 2, "WIDTHxHEIGHT, such as 800x600");
  settings.resolution = {integer_part(sides[0], "its width", 1, kAnyCount),
                         integer_part(sides[1], "its height", 1, kAnyCount)};
}

std::string show_resolution(const Settings& settings) {
  return fmt::format("{}x{}", settings.resolution.width, settings.resolution.height);
}

void apply_camera(Settings& settings, std::string_view text) {
  settings.camera =
      equal_ignoring_case(text, "all") ? kAllCameras : parse_integer(text, 1, kAnyCount);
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

void apply_crop(Settings& settings, std::string_view text) {
  settings.crop = {};
  if (equal_ignoring_case(text, "off")) return;
  const auto parts = parts_of(text, ",", 4, "X,Y,WIDTH,HEIGHT, such as 100,50,640,480");
  constexpr std::array kParts = {"its X", "its Y", "its width", "its height"};
  const auto integer = [&](int part, int least) {
    return integer_part(parts[part], kParts[part], least, kMaxPictureSide);
  };
  settings.crop = {integer(0, 0), integer(2, 1), {integer(1, 0), integer(3, 1)}};
}

std::string show_crop(const Settings& settings) {
  const auto& [left, width, rows] = settings.crop;
  return width == 0 ? "off" : fmt::format("{},{},{},{}", left, rows.first, width, rows.count);
}

constexpr std::array kExtraAovs = {Aov::kDepth, Aov::kNormal, Aov::kAlbedo, Aov::kId};

void apply_aov(Settings& settings, std::string_view text) {
  for (const Aov aov : kExtraAovs) settings.params.channels.set(aov, false);
  if (equal_ignoring_case(text, "off")) return;
  for (const std::string& name : parts_of(text, ",", 0, {})) {
    const std::optional<Aov> aov = find_named<Aov>(name);
    if (!aov || *aov == Aov::kAlpha) {
      throw InputError(fmt::format("must be of {}, not {}; alpha has a setting of its own",
                                   listed(kExtraAovs), in_quotes(name)));
    }
    settings.params.channels.set(*aov, true);
  }
}

std::string show_aov(const Settings& settings) {
  std::vector<Aov> chosen;
  std::ranges::copy_if(kExtraAovs, std::back_inserter(chosen),
                       [&](Aov aov) { return settings.params.channels.has(aov); });
  return chosen.empty() ? "off" : listed(chosen);
}

void apply_alpha(Settings& settings, std::string_view text) {
  settings.params.channels.set(Aov::kAlpha, parse_choice<Toggle>(text) == Toggle::kOn);
}

std::string show_alpha(const Settings& settings) {
  return settings.params.channels.has(Aov::kAlpha) ? "on" : "off";
}

void apply_frames(Settings& settings, std::string_view text) {
  settings.frames.reset();
  if (equal_ignoring_case(text, "all")) return;
  const std::size_t colon = text.find(':');
  const std::string_view range = text.substr(0, colon);
  const bool is_single = text.find_first_of("-:") == std::string_view::npos;
  const auto ends =
      parts_of(range, "-", is_single ? 1 : 2, "FIRST-LAST or FIRST-LAST:STEP, such as 1-100");
  const int first = integer_part(ends.front(), "its first frame", 0, kMaxFrameNumber);
  settings.frames = {first, integer_part(ends.back(), "its last frame", first, kMaxFrameNumber)};
  if (colon != std::string_view::npos)
    settings.frames->step = integer_part(text.substr(colon + 1), "its step", 1, kMaxFrameNumber);
}

std::string show_frames(const Settings& settings) {
  return settings.frames ? settings.frames->text() : "all";
}

void apply_pivot(Settings& settings, std::string_view text) {
  settings.pivot.reset();
  if (equal_ignoring_case(text, "auto")) return;
  const std::vector<double> point = numbers_of(text, 3, "X,Y,Z", kMaxMagnitude);
  settings.pivot = {point[0], point[1], point[2]};
}

std::string show_pivot(const Settings& settings) {
  return settings.pivot
             ? fmt::format("{},{},{}", settings.pivot->x, settings.pivot->y, settings.pivot->z)
             : "auto";
}

void apply_sky(Settings& settings, std::string_view text) {
  const bool is_grey = text.find(',') == std::string_view::npos;
  const auto parts = parts_of(text, ",", is_grey ? 1 : 3, "one number, or R,G,B");
  const auto amount = [&](int part) {
    return SettingGroup::parse_amount(parts[is_grey ? 0 : part]);
  };
  settings.params.occlusion.sky = {amount(0), amount(1), amount(2)};
}

std::string show_sky(const Settings& settings) {
  const Rgb sky = settings.params.occlusion.sky;
  return fmt::format("{},{},{}", sky.r, sky.g, sky.b);
}

std::vector<Setting> list_settings() {
  constexpr SettingGroup kOutput{kOutputGroup};
  constexpr SettingGroup kTracing{"Tracing"};
  constexpr SettingGroup kQuality{"Quality"};
  constexpr SettingGroup kAnimation{"Animation"};
  std::vector<Setting> settings = {
      {kResolutionSetting, kOutput.heading, "WxH",
       "Picture size (default: the scene's, or 1920x1080)", apply_resolution, show_resolution},
      {"crop", kOutput.heading, "X,Y,W,H",
       "Render only this part; X,Y is its top-left pixel, from 0", apply_crop, show_crop},
      {kCameraSetting, kOutput.heading, "N|all",
       "Which camera, from 1; all adds -camN to each name", apply_camera, show_camera},
      {"gamma", kOutput.heading, "G|srgb", "Gamma of all but EXR and .ap files (default 1)",
       apply_gamma, show_gamma},
      kOutput.choice("bits", kField<&Settings::encoding, &Encoding::bits>,
                     "Of each value in PNG, TIFF and PPM files (default 8)"),
      kOutput.count("dpi", kField<&Settings::encoding, &Encoding::dpi>, 0, kMaxDpi,
                    "Pixels to the inch in print (default 0, which names none)"),
      {"alpha", kOutput.heading, joined(kNames<Toggle>, "|"),
       "Leave the background transparent (default off)", apply_alpha, show_alpha},
      {"aov", kOutput.heading, "LIST", "More EXR channels, of depth,normal,albedo,id", apply_aov,
       show_aov},
      kOutput.choice("exr-type", kField<&Settings::encoding, &Encoding::exr_type>,
                     "EXR sample type (default half)"),
      kOutput.choice("exr-compression", kField<&Settings::encoding, &Encoding::exr_compression>,
                     "EXR compression, all lossless (default zips)"),

      kTracing.count("depth", kParam<&RenderParams::depth>, 1, kMaxDepth,
                     "Levels of rays; 1 is eye rays only (default: the scene's, or 5)"),
      kTracing.choice("renderer", kParam<&RenderParams::renderer>,
                      "whitted has shadows and recursion, the others do not (default whitted)"),
      kTracing.choice("zbuffer-sort", kParam<&RenderParams::zbuffer_sort>,
                      "Whether the z-buffer draws front to back (default on)"),
      kTracing.choice(
          "saturate", kParam<&RenderParams::saturate>,
          "Cap ambient plus diffuse light at 1 before the surface colour (default off)"),
      kTracing.choice("shadows", kParam<&RenderParams::shadows>,
                      "Shadows and occlusion (default on)"),
      kTracing.choice("highlights", kParam<&RenderParams::highlights>,
                      "Their model (default phong; blinn in .dat files)"),

      also(kQuality.count("samples", kParam<&RenderParams::sampling, &Sampling::samples>, 1,
                          kMaxSamples,
                          "Stratified samples in each pixel (default: the scene's, or 1)"),
           [](Settings& changed) { changed.params.samples_across = 1; }),
      kQuality.amount("adaptive", kParam<&RenderParams::sampling, &Sampling::adaptive>,
                      "With --samples, stop at an error below about X, such as 0.01"),
      kQuality.count("seed", kParam<&RenderParams::sampling, &Sampling::seed>, 0, kAnyCount,
                     "Of the samples' places (default 0)"),
      also(kQuality.count(
               "light-samples", kParam<&RenderParams::sampling, &Sampling::light_rays>, 1,
               kMaxRaysPerSample,
               "Rays to a soft light, for each sample (default: 32 a pixel, and 2 at least)"),
           [](Settings& changed) { changed.light_rays_given = true; }),
      also(kQuality.count("ao-samples", kParam<&RenderParams::occlusion, &Occlusion::rays>, 0,
                          kMaxRaysPerSample,
                          "Rays of ambient occlusion, for each sample (default 0)"),
           [](Settings& changed) { changed.occlusion_rays_given = true; }),
      kQuality.amount("ao-distance", kParam<&RenderParams::occlusion, &Occlusion::max_distance>,
                      "How far they look (default: without end)"),
      {"sky-light", kQuality.heading, "X|R,G,B",
       "Light from the open sky, in place of dimming the ambient light", apply_sky, show_sky},
      also(kQuality.count("antialias", kParam<&RenderParams::samples_across>, 1, kMaxSamplesAcross,
                          "An even grid of NxN samples in each pixel, in place of --samples"),
           [](Settings& changed) { changed.params.sampling.samples = 1; }),
      kQuality.choice(kMipMapsSetting, kParam<&RenderParams::mip_maps>,
                      "Average the images of .rt files and models over each ray (default on)"),
      kQuality.count("fast", kParam<&RenderParams::pixels_across>, 1, kMaxPictureSide,
                     "Take one sample for NxN pixels (default 1)"),

      {kFramesSetting, kAnimation.heading, "A-B:STEP",
       "Which frames; #### in a file's name is the number (default: all)", apply_frames,
       show_frames},
      kAnimation.count("turntable", kField<&Settings::turntable>, 0, kMaxFrameNumber,
                       "Take the camera once around in N frames"),
      {"pivot", kAnimation.heading, "X,Y,Z",
       "What it goes around (default: the middle of the shapes)", apply_pivot, show_pivot},
      kAnimation.choice(kLightsSetting, kField<&Settings::lights>,
                        "What the lights are fixed to (default world; camera in .dat files)"),
  };
  std::ranges::move(look_settings(), std::back_inserter(settings));
  std::ranges::move(convention_settings(), std::back_inserter(settings));
  return settings;
}

}  // namespace

std::string FrameRange::text() const {
  return fmt::format("{}-{}{}", first, last, step == 1 ? "" : fmt::format(":{}", step));
}

const std::vector<Setting>& all_settings() {
  static const std::vector<Setting> settings = list_settings();
  return settings;
}

std::string Setting::other_name() const {
  return name.starts_with("colour") ? std::string(name).erase(4, 1) : "";
}

const Setting* find_setting(std::string_view name) {
  const auto found = std::ranges::find_if(all_settings(), [&](const Setting& setting) {
    return setting.name == name || (name.starts_with("color") && setting.other_name() == name);
  });
  return found == all_settings().end() ? nullptr : &*found;
}

std::string Assignment::flag() const {
  return alias.empty() ? fmt::format("--{}", setting->name) : std::string(alias);
}

bool is_assigned(const std::vector<Assignment>& assignments, std::string_view name) {
  return std::ranges::count(assignments, find_setting(name), &Assignment::setting) > 0;
}

Settings settings_of(const std::vector<Assignment>& assignments) {
  Settings settings;
  for (const Assignment& each : assignments) each.setting->apply(settings, each.value);
  return settings;
}

Assignment checked_assignment(const Setting& setting, std::string_view value) {
  Settings trial;
  setting.apply(trial, value);
  return {&setting, std::string(value)};
}

}  // namespace mpitrace
