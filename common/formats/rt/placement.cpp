#include "common/formats/rt/placement.h"

#include "common/scene/bounds.h"

namespace mpitrace {
namespace {

// Returns a rotation about x, then y, then z.
Affine euler_rotation(Vec3 degrees) {
  return rotation({0, 0, 1}, radians(degrees.z)) * rotation({0, 1, 0}, radians(degrees.y)) *
         rotation({1, 0, 0}, radians(degrees.x));
}

}  // namespace

RtPlacement::RtPlacement(RtLine& line) : place(line.keyword()) {
  if (!line.peek().empty() && !looks_numeric(line.peek()) && !pair_in(line.peek()))
    throw SyntaxError(line.peek(), "expected the position or key=value; quote a path with spaces");
  if (looks_numeric(line.peek())) position = line.point("the position");
  if (looks_numeric(line.peek())) orientation = euler_rotation(line.point("the rotation"));
  if (line.next_is_number()) scale = line.size("the scale");
  if (looks_numeric(line.peek())) colour = line.colour();
}

bool RtPlacement::read_pair(SourceSpan field) {
  const std::optional<Pair> pair = pair_in(field);
  if (!pair || !pair->has_key("fit")) return false;
  fit = non_negative_field(pair->value, "fit");
  return true;
}

Affine RtPlacement::to_world(const Box& box, const Conventions& conventions) const {
  const double factor = scale * (fit > 0 ? fit / max_abs(box.size()) : 1);
  // Models and particles are right-handed, and must not come out mirrored.
  const double depth = conventions.handedness == Handedness::kLeft ? -factor : factor;
  Affine map = orientation * Affine{{factor, 0, 0}, {0, factor, 0}, {0, 0, depth}, {}};
  const Box turned = bounds(box, map);
  const Vec3 foot = fit > 0 ? Vec3{turned.centre().x, turned.low.y, turned.centre().z} : Vec3{};
  map.origin = position - foot;
  return map;
}

void RtPlacement::check_size(const Box& box, const Conventions& conventions) const {
  const double size = max_abs(bounds(box, to_world(box, conventions)).size());
  if (size <= kMaxMagnitude && size >= 1 / kMaxMagnitude) return;
  throw SyntaxError(place, fmt::format("the model's size is beyond the limits of {:g} and {:g}",
                                       1 / kMaxMagnitude, kMaxMagnitude));
}

}  // namespace mpitrace
