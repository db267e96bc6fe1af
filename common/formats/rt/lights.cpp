#include "common/formats/rt/lights.h"

#include <algorithm>

#include "common/math/elementary.h"

namespace mpitrace {

namespace {

Rgb light_colour(RtLine& line) {
  const float ratio = line.ratio();
  const bool coloured =
      looks_numeric(line.peek()) ||
      (line.next_is_list() && line.peek().find_first_of("=:") == SourceSpan::npos);
  return (coloured ? line.colour() : Rgb::grey(1)) * ratio;
}

}  // namespace

// `full_at` is the distance at which the light has the strength written in the file, under
// inverse-square falloff. 0 means no falloff.
void RtLights::add_light(Light light, double full_at, const RtLine& line) {
  if (full_at > 0) light.falloff = {0, 0, 1 / (full_at * full_at)};
  builder_.add_light(light, line.keyword());
}

void RtLights::point(RtLine& line) {
  has_any_ = true;
  const Vec3 position = line.point("the position");
  Light light = Light::point(position, light_colour(line));
  const auto [radius, full_at] = line.sizes<2>({"radius", "falloff"});
  light.spread = radius;
  add_light(light, full_at, line);
}

void RtLights::directional(RtLine& line) {
  has_any_ = true;
  const Vec3 toward = line.direction("the direction");
  Light light = Light::directional(toward, light_colour(line));
  const double degrees = line.sizes<1>({"angle"})[0];
  if (degrees >= 180) throw SyntaxError(line.keyword(), "the light's angle must be under 180");
  light.spread = portable::tan(radians(degrees) / 2);
  add_light(light, 0, line);
}

void RtLights::spot(RtLine& line) {
  has_any_ = true;
  const Vec3 position = line.point("the position");
  const Vec3 axis = line.direction("the direction");
  const double degrees = angle_field(line.take(), "the angle");
  Light light = Light::spot(position, axis, radians(degrees), light_colour(line));
  const auto [radius, full_at, fade] = line.sizes<3>({"radius", "falloff", "fade"});
  light.spread = radius;
  light.soft_edge = radians(std::min(fade, degrees));
  add_light(light, full_at, line);
}

void RtLights::area(RtLine& line) {
  has_any_ = true;
  const Vec3 centre = line.point("the centre");
  const TangentFrame axes = tangent_frame(line.direction("the normal"));
  const double width = line.size("the width");
  const double height = line.size("the height");
  Light light = Light::point(centre, light_colour(line));
  light.width = axes.u * width;
  light.height = axes.v * height;
  add_light(light, line.sizes<1>({"falloff"})[0], line);
}

}  // namespace mpitrace
