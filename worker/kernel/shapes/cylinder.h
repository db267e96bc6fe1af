#pragma once

#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Whether it is round, upright and without taper.
inline bool is_plain_cylinder(const Cone& cone) {
  constexpr double kRounding = 1e-12;
  const auto& [x, y, z, base] = cone.to_world;
  const double square = dot(x, x);
  return cone.top_radius == 1 &&
         std::max(std::abs(dot(y, y) - square), std::abs(dot(x, y))) <= kRounding * square &&
         std::abs(dot(x, z)) + std::abs(dot(y, z)) <= kRounding * std::sqrt(square * dot(z, z));
}

// A ray is inside a cylinder or cone where it is both inside the endless side and between the ends,
// which leaves no seam at the rim for light to pass. Its height starts at `height`, grows by
// `rise`. Its true origin lies `lead` before that start.
HWY_INLINE Hit intersect_between_ends(Mask hit, const Roots& side, Float height, Float rise,
                                      Float top, Mask capped, Float lead = -0.0F) {
  const Float per_rise = 1.0F / rise;
  const Float at_base = -height * per_rise;
  const Float at_top = (top - height) * per_rise;
  const Float enter = max(min(at_base, at_top), side.lower);
  const Float leave = min(max(at_base, at_top), side.upper);
  const Mask inside = hit & (enter <= leave) & (side.lower <= side.upper);
  const Mask enters = (enter > -lead) & (capped | equal(enter, side.lower));
  const Mask leaves = (leave > -lead) & (capped | equal(leave, side.upper));
  return {inside & (enters | leaves), select(enters, enter, leave) + lead};
}

// Half a cone's size and cost. The rows are the base and the radius, then the unit axis and the
// length, which is negative if the ends are open.
struct CylinderShape : SolidShape {
  using Source = Cone;

  static bool takes(const Cone& cone, const KernelSpace& /*space*/) {
    return is_plain_cylinder(cone);
  }

  static std::array<Vec4f, 2> pack(const Cone& cone, const KernelSpace& space) {
    const auto& [x, y, z, base] = cone.to_world;
    return {
        make_vec4f(space.point(base), length(x) * space.scale),
        make_vec4f(unit(z), length(z) * (cone.ends == Ends::kCapped ? space.scale : -space.scale))};
  }

  static Hull hull(const Cone& cone) {
    const auto& [x, y, z, base] = cone.to_world;
    return {{base, base + z}, length(x)};
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& shape, const Rays& rays) {
    const auto [base, radius] = shape.field(0);
    const auto [axis, signed_length] = shape.field(1);
    const Float3 from = rays.origin - base;
    // Both are seen along the axis, turned by a right angle.
    const Float3 step = cross(rays.direction, axis);
    const Float step_squared = dot(step, step);
    const Float moment = dot(from, step);
    const Float discriminant = radius * radius * step_squared - moment * moment;
    const Mask parallel = step_squared < kTiny;
    const Mask hit = (discriminant >= 0.0F) | parallel;
    if (!any(hit)) return no_hit();

    const Float3 aside = cross(from, axis);
    const Float per_square = 1.0F / step_squared;
    const Float middle = -dot(aside, step) * per_square;
    const Float3 closest = aside + step * select(parallel, 0.0F, middle);
    const Float room = radius * radius - dot(closest, closest);
    const Float half_chord = sqrt(abs(room) * per_square);
    const Roots side{select(parallel, -kInfinity, middle - half_chord),
                     select(parallel, kInfinity, middle + half_chord)};
    return intersect_between_ends(hit & (room > 0.0F), side, dot(from, axis),
                                  dot(rays.direction, axis), abs(signed_length),
                                  signed_length > 0.0F);
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& shape, const Float3& point) {
    const auto [base, radius] = shape.field(0);
    const auto [axis, signed_length] = shape.field(1);
    const Float3 from = point - base;
    const Float height = dot(from, axis);
    const Float3 outward = from - axis * height;
    const Float from_axis = sqrt(dot(outward, outward));
    const Mask upper = height + height > signed_length;
    const Mask nearer_end =
        abs(select(upper, height - signed_length, height)) <= abs(from_axis - radius);
    return {select(nearer_end & (signed_length > 0.0F), select(upper, axis, -axis),
                   outward * (1.0F / max(from_axis, kTiny))),
            radius + abs(height)};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
