#include "master/formats/rt/line.h"

#include <utility>

#include "master/text/words.h"

namespace mpitrace {

Place RtLine::take() { return std::exchange(next_, tokens_.next_on_line()); }

Vec3 RtLine::direction(std::string_view what) {
  const Place field = take();
  const Vec3 value = triple_field(field, what);
  if (value == Vec3{}) throw SyntaxError(field, fmt::format("{} must not be 0,0,0", what));
  return unit(value);
}

float RtLine::ratio() {
  const Place field = take();
  const double value = non_negative_field(field, "the ratio");
  if (value > 1) diagnostics_.warn(field, "a ratio above 1 is used as it stands");
  return static_cast<float>(value);
}

void RtLine::finish() {
  if (!next_.empty()) ignore(next_);
}

void RtLine::ignore(Place extra) {
  if (std::exchange(has_extras_, true)) return;
  diagnostics_.warn(extra, "extra fields on '" + lower_case(keyword_) + "' lines are ignored");
}

Rgb RtLine::colour_of(Place field) {
  const Vec3 value = triple_field(field, "the colour");
  if (std::min({value.x, value.y, value.z}) < 0 || max_abs(value) > 255) {
    throw_expected(field, "the colour", "within 0..255");
  }
  return to_rgb(value / 255);
}

}  // namespace mpitrace
