#include "common/formats/rt/directives.h"

#include <algorithm>

#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"
#include "common/math/elementary.h"

namespace mpitrace {
void RtDirectives::claim(SourceSpan& first, SourceSpan keyword) const {
  if (!first.empty()) {
    const std::string earlier = context_.sources.describe(context_.sources.places.line_of(first));
    throw SyntaxError(
        keyword, fmt::format("a second {} line; the first is at {}", in_quotes(keyword), earlier));
  }
  first = keyword;
}

void RtDirectives::resolution(RtLine& line) {
  claim(resolution_, line.keyword());
  if (context_.resolution_place.empty()) context_.resolution_place = line.keyword();
  context_.settings.resolution = {integer_field(line.take(), "the width", 1),
                                  integer_field(line.take(), "the height", 1)};
}

void RtDirectives::ambient(RtLine& line) {
  claim(ambient_, line.keyword());
  const float ratio = line.ratio();
  context_.settings.params.ambient = line.colour() * ratio;
}

void RtDirectives::background(RtLine& line) {
  claim(background_, line.keyword());
  if (!line.next_is_list() && !line.peek().empty() && !to_number(line.peek()))
    return background_image(line);
  Background& background = context_.settings.params.background;
  background.colour = line.colour();
  if (!looks_numeric(line.peek()) || !line.next_is_list()) return;
  background.kind = Background::Kind::kGradientByDirection;
  background.top_colour = line.colour();
  const auto height = [&](std::string_view what, double default_degrees) {
    const SourceSpan field = line.peek();
    const double degrees =
        line.next_is_number() ? number_field(line.take(), what) : default_degrees;
    if (std::abs(degrees) > 90) throw_expected(field, what, "within -90..90");
    return static_cast<float>(portable::sin(radians(degrees)));
  };
  background.bottom = height("the first colour's elevation", 0);
  background.top = height("the second colour's elevation", 45);
  if (background.top <= background.bottom)
    throw SyntaxError(line.keyword(), "the second colour's elevation must be above the first's");
}

void RtDirectives::background_image(RtLine& line) {
  const SourceSpan field = line.take();
  const std::optional<TextureNumber> image = line.image_in(field, ImageUse::kBackground);
  if (!image)
    throw_expected(field, "the background",
                   "a colour, or a .png, .jpg, .exr, .tga, .bmp or .ppm image");
  Background& background = context_.settings.params.background;
  background.kind = Background::Kind::kImage;
  background.image = *image;
  background.colour =
      Rgb::grey(line.next_is_number() ? static_cast<float>(line.size("the brightness")) : 1);
  background.turns = static_cast<float>(std::fmod(line.sizes<1>({"turn"})[0] / 360, 1));
}

void RtDirectives::set(RtLine& line) {
  SourceSpan name = line.take();
  if (name.empty()) throw_expected(name, "the setting", "a name and a value");
  SourceSpan value = line.peek();
  if (const std::optional<Pair> pair = pair_in(name)) {
    name = pair->key;
    value = pair->value;
  } else {
    line.take();
  }

  std::string wanted = lower_case(name);
  std::ranges::replace(wanted, '_', '-');
  const Setting* const setting = find_setting(wanted);
  if (setting == nullptr) {
    std::vector<std::string_view> names;
    std::ranges::transform(all_settings(), std::back_inserter(names), &Setting::name);
    while (!line.take().empty()) continue;
    return context_.report_unknown(name, "setting", names,
                                   "Only flags that change the picture can be set here. ");
  }
  context_.warn_if_ignored({setting, {}}, name);
  if (value.empty()) throw_expected(value, fmt::format("the value of {}", wanted), setting->form);
  try {
    context_.assignments.push_back(checked_assignment(*setting, value));
    if (wanted == kResolutionSetting) context_.resolution_place = value;
  } catch (const InputError& error) {
    throw SyntaxError(value, fmt::format("{} {}", wanted, error.what()));
  }
}

void RtDirectives::finish(SourceSpan start, bool has_light) {
  constexpr int kLensSamples = 32;
  Settings& settings = context_.settings;
  if (cameras_.has_lens()) settings.params.sampling.samples = kLensSamples;
  settings.params.mip_maps = Toggle::kOn;
  context_.apply_settings();
  settings.params.sides_by_winding = settings.params.lifts_shadow_rays = Toggle::kOn;
  settings.params.background.handedness_sign =
      settings.conventions.handedness == Handedness::kRight ? -1 : 1;
  // miniRT's first edition writes the camera as c, and its second as C. Their cylinders differ.
  const bool first_edition = cameras_.first() == "c";
  if (settings.conventions.cylinder_origin == CylinderOrigin::kAuto) {
    settings.conventions.cylinder_origin =
        first_edition ? CylinderOrigin::kBase : CylinderOrigin::kCentre;
  }
  if (settings.conventions.cylinder_caps == AutoToggle::kAuto) {
    settings.conventions.cylinder_caps = first_edition ? AutoToggle::kOff : AutoToggle::kOn;
  }

  cameras_.finish();

  Diagnostics& diagnostics = context_.diagnostics;
  if (diagnostics.is_full()) return;
  if (cameras_.first().empty()) {
    return diagnostics.error(start,
                             "the scene has no camera; add a line such as C 0,0,-5 0,0,1 70");
  }
  if (settings.params.occlusion.sky != Rgb{}) return;
  if (ambient_.empty()) diagnostics.warn(start, "the scene has no ambient light (no A line)");
  if (!has_light) diagnostics.warn(start, "the scene has no light (no L line)");
}

}  // namespace mpitrace
