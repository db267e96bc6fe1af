#include "common/formats/sff/directives.h"

#include <fmt/format.h>

#include "common/formats/limits.h"

namespace mpitrace {

void SffDirectives::resolution(SffArguments& arguments) {
  context_.resolution_place = arguments.keyword();
  const int rows = integer_field(arguments.take(), "the number of rows", 1);
  context_.settings.resolution = {integer_field(arguments.take(), "the number of columns", 1),
                                  rows};
}

void SffDirectives::ambient(SffArguments& arguments) {
  context_.settings.params.ambient = arguments.colour("the ambient light");
}

void SffDirectives::antialias(SffArguments& arguments) {
  context_.settings.params.samples_across =
      integer_field(arguments.take(), "the number of samples", 1, kMaxSamplesAcross);
}

void SffDirectives::fast(SffArguments& arguments) {
  context_.settings.params.pixels_across =
      integer_field(arguments.take(), "the number of pixels", 1, kMaxPictureSide);
}

SffDirectives::Count SffDirectives::read_count(SffArguments& arguments) {
  const SourceSpan field = arguments.take();
  return {integer_field(field, "the count", 0), field};
}

void SffDirectives::camera(SffArguments& arguments) {
  has_camera_statement_ = true;
  const Vec3 eye = arguments.vector("eye");
  const Vec3 target = arguments.vector("lookAt");
  const Vec3 up = arguments.vector("up");
  const auto within = [&](std::string_view what, double above, double below,
                          std::string_view form) {
    const SourceSpan field = arguments.take();
    const double value = number_field(field, what);
    if (value <= above || value >= below) throw_expected(field, what, form);
    return value;
  };
  // This exceeds every number that number_field() accepts.
  constexpr double kAny = 2 * kMaxMagnitude;
  const double angle = within("viewAngle", 0, std::numbers::pi, "in radians, between 0 and pi");
  const double aspect = within("aspectRatio", 0, kAny, "positive");
  const double near = non_negative_field(arguments.take(), "near");
  const double far = within("far", near, kAny, "beyond near");
  if (cameras_.empty() && up != Vec3{}) context_.up = unit(up);
  cameras_.push_back({look_at(eye, target, up, arguments.keyword()), angle, aspect, near, far,
                      arguments.keyword()});
}

void SffDirectives::point_light(SffArguments& arguments) {
  const Vec3 position = arguments.vector("the location");
  Light light = Light::point(position, arguments.colour("the diffuse colour"));
  light.highlight = arguments.colour("the specular colour");
  context_.builder.add_light(light, arguments.keyword());
}

void SffDirectives::directional_light(SffArguments& arguments) {
  const Vec3 toward = arguments.direction("the direction");
  Light light = Light::directional(toward, arguments.colour("the diffuse colour"));
  light.highlight = arguments.colour("the specular colour");
  context_.builder.add_light(light, arguments.keyword());
}

void SffDirectives::spot_light(SffArguments& arguments) {
  const Vec3 position = arguments.vector("the location");
  const Rgb diffuse = arguments.colour("the diffuse colour");
  const Rgb specular = arguments.colour("the specular colour");
  const Vec3 axis = arguments.direction("the direction");
  const SourceSpan field = arguments.take();
  const double angle = non_negative_field(field, "the angle");
  // The limit is a little above pi, because people round pi up.
  if (angle > 3.15) throw_expected(field, "the angle", "in radians, at most pi");
  Light light = Light::spot(position, axis, angle, diffuse);
  light.highlight = specular;
  context_.builder.add_light(light, arguments.keyword());
}

void SffDirectives::check_count(const std::optional<Count>& declared, std::size_t found,
                                std::string_view what) {
  if (!declared || static_cast<std::size_t>(declared->value) == found) return;
  context_.diagnostics.warn(
      declared->place, fmt::format("the number of {} is {}, not {}", what, found, declared->value));
}

void SffDirectives::finish(SourceSpan start, int surfaces) {
  context_.apply_settings();
  const Resolution size = context_.settings.resolution;
  for (const CameraDeclaration& declared : cameras_) {
    const double view_height = span_of_angle(declared.angle);
    Camera camera = centred_camera(declared.basis, view_height * declared.aspect / size.width,
                                   view_height / size.height, size);
    camera.near = declared.near;
    camera.far = declared.far;
    context_.builder.add_camera(camera, declared.place);
  }
  if (!has_camera_statement_) context_.diagnostics.error(start, "the scene has no camera");
  if (context_.diagnostics.has_errors()) return;
  check_count(declared_lights_, context_.builder.scene.lights.size(), "lights");
  check_count(declared_surfaces_, surfaces, "surfaces");
  check_count(declared_cameras_, cameras_.size(), "cameras");
}

}  // namespace mpitrace
