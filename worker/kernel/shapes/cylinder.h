#pragma once

#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A ray is inside a cylinder or cone where it is both inside the infinite side and between the end
// planes, which leaves no seam at the rim for light to pass. `side` and `height` are measured from
// the point `t_offset` along the ray. The height along the axis grows by `rise` in a unit of
// distance. The default offset is -0 because, unlike +0, the compiler can omit its addition.
HWY_INLINE Hit intersect_between_ends(Mask hit, const Roots& side, Float height, Float rise,
                                      Float top, Mask capped, Float t_offset = -0.0F) {
  const Float inv_rise = 1.0F / rise;
  const Float at_base = -height * inv_rise;
  const Float at_top = (top - height) * inv_rise;
  const Float enter = max(min(at_base, at_top), side.lower);
  const Float leave = min(max(at_base, at_top), side.upper);
  const Mask inside = hit & (enter <= leave) & (side.lower <= side.upper);
  const Mask enters = (enter > -t_offset) & (capped | equal(enter, side.lower));
  const Mask leaves = (leave > -t_offset) & (capped | equal(leave, side.upper));
  return {inside & (enters | leaves), select(enters, enter, leave) + t_offset,
          select(enters & leaves, leave + t_offset, kInfinity)};
}

// A right circular cylinder, which has half the record and half the cost of a ConeShape.
//
//   field  x, y, z         w
//   0      base's centre   radius
//   1      unit axis       length, negated if the ends are open
struct CylinderShape : ShapeDefaults {
  using Source = Cylinder;

  static std::array<Vec4f, 2> pack(const Cylinder& cylinder, const KernelSpace& space) {
    const auto& [base, axis, radius, ends] = cylinder;
    const Vec3 along = unit(axis);
    return {
        make_vec4f(space.point(base), radius * space.scale),
        make_vec4f(along, dot(along, axis) * (ends == Ends::kCapped ? space.scale : -space.scale))};
  }

  static Cylinder unpack(const Vec4f* /*table*/, const Vec4f* record) {
    // The length may have underflowed, and the axis must keep its direction.
    return {xyz_of(record[0]), xyz_of(record[1]) * std::max(std::abs(record[1].w), kTiny),
            record[0].w, record[1].w > 0 ? Ends::kCapped : Ends::kOpen};
  }

  static Hull hull(const Cylinder& cylinder) {
    return {{cylinder.base, cylinder.base + cylinder.axis}, cylinder.radius};
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& record, const Rays& rays) {
    const auto [base, radius] = record.field(0);
    const auto [axis, signed_length] = record.field(1);
    const Float3 from = rays.origin - base;
    // A cross product with the axis projects a vector onto the plane across the axis, and turns it
    // by a right angle. The direction and the origin are both treated so.
    const Float3 direction_across = cross(rays.direction, axis);
    const Float across_squared = dot(direction_across, direction_across);
    const Float moment = dot(from, direction_across);
    const Float discriminant = radius * radius * across_squared - moment * moment;
    const Mask parallel = across_squared < kTiny;
    const Mask hit = (discriminant >= 0.0F) | parallel;
    if (!any(hit)) return no_hit();

    const Float3 origin_across = cross(from, axis);
    const Float inv_square = 1.0F / across_squared;
    const Float middle = -dot(origin_across, direction_across) * inv_square;
    const Float3 closest = origin_across + direction_across * select(parallel, 0.0F, middle);
    const Float room = radius * radius - dot(closest, closest);
    const Float half_chord = sqrt(abs(room) * inv_square);
    const Roots side{select(parallel, -kInfinity, middle - half_chord),
                     select(parallel, kInfinity, middle + half_chord)};
    return intersect_between_ends(hit & (room > 0.0F), side, dot(from, axis),
                                  dot(rays.direction, axis), abs(signed_length),
                                  signed_length > 0.0F);
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& record, const Float3& point) {
    const auto [base, radius] = record.field(0);
    const auto [axis, signed_length] = record.field(1);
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
