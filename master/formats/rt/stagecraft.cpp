#include "master/formats/rt/stagecraft.h"

#include <algorithm>

#include "master/text/words.h"

namespace mpitrace {
namespace {

Rgb light_colour(RtLine& line) {
  const float ratio = line.ratio();
  const bool coloured = looks_numeric(line.peek()) ||
                        (line.next_is_list() && line.peek().find_first_of("=:") == Place::npos);
  return (coloured ? line.colour() : Rgb::grey(1)) * ratio;
}

double angle_field(Place field, std::string_view what) {
  const double degrees = number_field(field, what);
  if (degrees < 0 || degrees > 180) throw_expected(field, what, "within 0..180");
  return degrees;
}

}  // namespace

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
  reading_.settings.rules.background = line.colour();
}

void RtStagecraft::camera(RtLine& line) {
  if (first_camera_.empty()) first_camera_ = line.keyword();
  const Vec3 eye = line.point("the position");
  const Place direction_field = line.peek();
  Vec3 forward = line.point("the direction");
  const Place fov_field = line.take();
  double degrees = angle_field(fov_field, "the field of view");

  if (forward == Vec3{}) {
    reading_.diagnostics.warn(direction_field, "the camera has no direction; it looks along +z");
    forward = {0, 0, 1};
  }
  if (degrees == 0 || degrees == 180) {
    degrees = degrees == 0 ? 0.01 : 179.99;
    reading_.diagnostics.warn(
        fov_field, fmt::format("this field of view cannot be drawn; {} is used", degrees));
  }
  forward = unit(forward);
  const auto [right, up] = cross_axes(forward);
  cameras_.push_back({{eye, forward, right, up}, degrees, line.keyword()});
}

void RtStagecraft::point_light(RtLine& line) {
  first_light_ = line.keyword();
  const Vec3 position = line.point("the position");
  reading_.builder.add_light(Light::point(position, light_colour(line)), line.keyword());
}

void RtStagecraft::directional_light(RtLine& line) {
  first_light_ = line.keyword();
  const Vec3 toward = line.direction("the direction");
  reading_.builder.add_light(Light::directional(toward, light_colour(line)), line.keyword());
}

void RtStagecraft::spot_light(RtLine& line) {
  first_light_ = line.keyword();
  const Vec3 position = line.point("the position");
  const Vec3 axis = line.direction("the direction");
  const double degrees = angle_field(line.take(), "the angle");
  reading_.builder.add_light(Light::spot(position, axis, radians(degrees), light_colour(line)),
                             line.keyword());
}

void RtStagecraft::set(RtLine& line) {
  Place name = line.take();
  if (name.empty()) throw_expected(name, "the setting", "a name and a value");
  Place value = line.peek();
  if (const std::size_t sign = name.find('='); sign != Place::npos) {
    value = trim_front(name.substr(sign + 1));
    name = name.substr(0, name.find_first_of(" \t="));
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
    return reading_.meet_unknown(name, "setting", names);
  }
  if (value.empty()) throw_expected(value, fmt::format("the value of {}", wanted), setting->form);
  try {
    reading_.assignments.push_back(checked_assignment(*setting, value));
    if (wanted == "resolution") reading_.resolution_place = value;
  } catch (const InputError& error) {
    throw SyntaxError(value, fmt::format("{} {}", wanted, error.what()));
  }
}

void RtStagecraft::finish(Place start) {
  reading_.settle();
  Settings& settings = reading_.settings;
  const bool first_edition = first_camera_ == "c";
  if (settings.cylinder_origin == CylinderOrigin::kAuto) {
    settings.cylinder_origin = first_edition ? CylinderOrigin::kBase : CylinderOrigin::kCentre;
  }
  if (settings.cylinder_caps == Switch::kAuto) {
    settings.cylinder_caps = first_edition ? Switch::kOff : Switch::kOn;
  }

  const Resolution size = settings.resolution;
  for (TypedCamera typed : cameras_) {
    if (settings.handedness == Handedness::kRight) typed.view.right = -typed.view.right;
    const double pixel = span_of_angle(radians(typed.degrees)) /
                         (settings.fov_axis == FovAxis::kHorizontal ? size.width : size.height);
    reading_.builder.add_camera(centred_camera(typed.view, pixel, pixel, size), typed.place);
  }

  Diagnostics& diagnostics = reading_.diagnostics;
  if (diagnostics.is_full()) return;
  if (first_camera_.empty()) {
    return diagnostics.error(start,
                             "the scene has no camera; add a line such as C 0,0,-5 0,0,1 70");
  }
  if (ambient_.empty()) diagnostics.warn(start, "the scene has no ambient light (no A line)");
  if (first_light_.empty()) diagnostics.warn(start, "the scene has no light (no L line)");
}

}  // namespace mpitrace
