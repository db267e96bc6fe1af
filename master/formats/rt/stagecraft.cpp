#include "master/formats/rt/stagecraft.h"

#include <algorithm>

#include "common/math/elementary.h"
#include "master/text/numbers.h"
#include "master/text/words.h"

namespace mpitrace {
void RtStagecraft::claim(Place& first, Place keyword) const {
  if (!first.empty()) {
    const Location earlier = reading_.sources.locate(first);
    throw SyntaxError(keyword, fmt::format("a second {} line; the first is at {}:{}",
                                           in_quotes(keyword), earlier.file, earlier.line));
  }
  first = keyword;
}

void RtStagecraft::resolution(RtLine& line) {
  claim(resolution_, line.keyword());
  if (reading_.resolution_place.empty()) reading_.resolution_place = line.keyword();
  reading_.settings.resolution = {whole_field(line.take(), "the width", 1),
                                  whole_field(line.take(), "the height", 1)};
}

void RtStagecraft::ambient(RtLine& line) {
  claim(ambient_, line.keyword());
  const float ratio = line.ratio();
  reading_.settings.rules.ambient = line.colour() * ratio;
}

void RtStagecraft::background(RtLine& line) {
  claim(background_, line.keyword());
  if (!line.next_is_list() && !line.peek().empty() && !to_number(line.peek()))
    return background_image(line);
  Background& background = reading_.settings.rules.background;
  background.colour = line.colour();
  if (!looks_numeric(line.peek()) || !line.next_is_list()) return;
  background.kind = Background::Kind::kGradientByDirection;
  background.top_colour = line.colour();
  const auto height = [&](std::string_view what, double usual) {
    const Place field = line.peek();
    const double degrees = line.next_is_number() ? number_field(line.take(), what) : usual;
    if (std::abs(degrees) > 90) throw_expected(field, what, "within -90..90");
    return static_cast<float>(portable::sin(radians(degrees)));
  };
  background.bottom = height("the first colour's elevation", 0);
  background.top = height("the second colour's elevation", 45);
  if (background.top <= background.bottom)
    throw SyntaxError(line.keyword(), "the second colour's elevation must be above the first's");
}

void RtStagecraft::background_image(RtLine& line) {
  const Place field = line.take();
  const std::optional<TextureNumber> image = line.image_in(field, ImageUse::kColours);
  if (!image) throw_expected(field, "the background", "a colour, or a .png, .jpg or .exr image");
  Background& background = reading_.settings.rules.background;
  background.kind = Background::Kind::kImage;
  background.image = *image;
  background.colour =
      Rgb::grey(line.next_is_number() ? static_cast<float>(line.size("the brightness")) : 1);
  background.turns = static_cast<float>(std::fmod(line.sizes<1>({"turn"})[0] / 360, 1));
}

void RtStagecraft::set(RtLine& line) {
  Place name = line.take();
  if (name.empty()) throw_expected(name, "the setting", "a name and a value");
  Place value = line.peek();
  if (const std::optional<Pair> pair = pair_in(name)) {
    name = pair->key;
    value = pair->value;
  } else {
    line.take();
  }

  std::string wanted = lower_case(name);
  std::ranges::replace(wanted, '_', '-');
  const auto setting = std::ranges::find(all_settings(), wanted, &Setting::name);
  if (setting == all_settings().end()) {
    std::vector<std::string_view> names;
    std::ranges::transform(all_settings(), std::back_inserter(names), &Setting::name);
    while (!line.take().empty()) continue;
    return reading_.meet_unknown(name, "setting", names,
                                 "Only flags that change the picture can be set here. ");
  }
  reading_.check_heeded(*setting, name);
  if (value.empty()) throw_expected(value, fmt::format("the value of {}", wanted), setting->form);
  try {
    reading_.assignments.push_back(checked_assignment(*setting, value));
    if (wanted == kResolutionSetting) reading_.resolution_place = value;
  } catch (const InputError& error) {
    throw SyntaxError(value, fmt::format("{} {}", wanted, error.what()));
  }
}

void RtStagecraft::finish(Place start, bool has_light) {
  constexpr int kSamplesForALens = 32;
  Settings& settings = reading_.settings;
  if (cameras_.has_lens()) settings.rules.sampling.samples = kSamplesForALens;
  reading_.settle();
  settings.rules.sides_by_winding = Toggle::kOn;
  settings.rules.background.winding =
      settings.conventions.handedness == Handedness::kRight ? -1 : 1;
  const bool first_edition = cameras_.first() == "c";
  if (settings.conventions.cylinder_origin == CylinderOrigin::kAuto) {
    settings.conventions.cylinder_origin =
        first_edition ? CylinderOrigin::kBase : CylinderOrigin::kCentre;
  }
  if (settings.conventions.cylinder_caps == Switch::kAuto) {
    settings.conventions.cylinder_caps = first_edition ? Switch::kOff : Switch::kOn;
  }

  cameras_.finish();

  Diagnostics& diagnostics = reading_.diagnostics;
  if (diagnostics.is_full()) return;
  if (cameras_.first().empty()) {
    return diagnostics.error(start,
                             "the scene has no camera; add a line such as C 0,0,-5 0,0,1 70");
  }
  if (settings.rules.occlusion.sky != Rgb{}) return;
  if (ambient_.empty()) diagnostics.warn(start, "the scene has no ambient light (no A line)");
  if (!has_light) diagnostics.warn(start, "the scene has no light (no L line)");
}

}  // namespace mpitrace
