#include "master/formats/sff/stagecraft.h"

#include <fmt/format.h>

#include "master/limits.h"

namespace mpitrace {

void SffStagecraft::window(SffArguments& arguments) {
  reading_.resolution_place = arguments.keyword();
  const int height = whole_field(arguments.take(), "the number of rows", 1);
  reading_.settings.resolution = {whole_field(arguments.take(), "the number of columns", 1),
                                  height};
}

void SffStagecraft::ambient(SffArguments& arguments) {
  reading_.settings.rules.ambient = arguments.colour("the ambient light");
}

void SffStagecraft::antialias(SffArguments& arguments) {
  reading_.settings.rules.samples_across =
      whole_field(arguments.take(), "the number of samples", 1, kMaxSamplesAcross);
}

void SffStagecraft::fast(SffArguments& arguments) {
  reading_.settings.rules.pixels_across =
      whole_field(arguments.take(), "the number of pixels", 1, kMaxPictureSide);
}

SffStagecraft::Count SffStagecraft::read_count(SffArguments& arguments) {
  const Place field = arguments.take();
  return {whole_field(field, "the count", 0), field};
}

void SffStagecraft::camera(SffArguments& arguments) {
  camera_typed_ = true;
  const Vec3 eye = arguments.vector("eye");
  const Vec3 target = arguments.vector("lookAt");
  const Vec3 up = arguments.vector("up");
  const auto within = [&](std::string_view what, double above, double below,
                          std::string_view form) {
    const Place field = arguments.take();
    const double value = number_field(field, what);
    if (value <= above || value >= below) throw_expected(field, what, form);
    return value;
  };
  constexpr double kAny = 2 * kMaxMagnitude;
  const double angle = within("viewAngle", 0, std::numbers::pi, "in radians, between 0 and pi");
  const double aspect = within("aspectRatio", 0, kAny, "positive");
  const double near = non_negative_field(arguments.take(), "near");
  const double far = within("far", near, kAny, "beyond near");
  if (cameras_.empty() && up != Vec3{}) reading_.up = unit(up);
  cameras_.push_back({look_at(eye, target, up, arguments.keyword()), angle, aspect, near, far,
                      arguments.keyword()});
}

void SffStagecraft::point_light(SffArguments& arguments) {
  const Vec3 position = arguments.vector("the location");
  Light light = Light::point(position, arguments.colour("the diffuse colour"));
  light.highlight = arguments.colour("the specular colour");
  reading_.builder.add_light(light, arguments.keyword());
}

void SffStagecraft::directional_light(SffArguments& arguments) {
  const Vec3 toward = arguments.direction("the direction");
  Light light = Light::directional(toward, arguments.colour("the diffuse colour"));
  light.highlight = arguments.colour("the specular colour");
  reading_.builder.add_light(light, arguments.keyword());
}

void SffStagecraft::spot_light(SffArguments& arguments) {
  const Vec3 position = arguments.vector("the location");
  const Rgb diffuse = arguments.colour("the diffuse colour");
  const Rgb specular = arguments.colour("the specular colour");
  const Vec3 axis = arguments.direction("the direction");
  const Place field = arguments.take();
  const double angle = non_negative_field(field, "the angle");
  // A little above pi, for those who round it up.
  if (angle > 3.15) throw_expected(field, "the angle", "in radians, at most pi");
  Light light = Light::spot(position, axis, angle, diffuse);
  light.highlight = specular;
  reading_.builder.add_light(light, arguments.keyword());
}

void SffStagecraft::check_count(const std::optional<Count>& declared, std::size_t found,
                                std::string_view what) {
  if (!declared || static_cast<std::size_t>(declared->value) == found) return;
  reading_.diagnostics.warn(
      declared->place, fmt::format("the number of {} is {}, not {}", what, found, declared->value));
}

void SffStagecraft::finish(Place start, int surfaces) {
  reading_.settle();
  const Resolution size = reading_.settings.resolution;
  for (const TypedCamera& typed : cameras_) {
    const double height = span_of_angle(typed.angle);
    Camera camera =
        centred_camera(typed.view, height * typed.aspect / size.width, height / size.height, size);
    camera.near = typed.near;
    camera.far = typed.far;
    reading_.builder.add_camera(camera, typed.place);
  }
  if (!camera_typed_) reading_.diagnostics.error(start, "the scene has no camera");
  if (reading_.diagnostics.has_errors()) return;
  check_count(lights_, reading_.builder.scene.lights.size(), "lights");
  check_count(surfaces_, surfaces, "surfaces");
  check_count(declared_cameras_, cameras_.size(), "cameras");
}

}  // namespace mpitrace
