#pragma once

#include "worker/kernel/shapes/cylinder.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A cone, which in object space is x^2 + y^2 = (1 + slope z)^2 for z from 0 to 1.
//
//   field  x      y                       z              w
//   0..2   the map to object space (see pack_affine())
//   3      slope  1 if capped, 0 if open  Surface::size  -
struct ConeShape : ShapeDefaults {
  using Source = Cone;

  static std::array<Vec4f, 4> pack(const Cone& cone, const KernelSpace& space) {
    const auto [x, y, z] = space.to_object(cone.to_world);
    const double radius = std::max(length(cone.to_world.x), length(cone.to_world.y)) *
                          std::max(1.0, cone.top_radius) * space.scale;
    // On a tapered cone, an error along the axis also displaces the side, so the size is larger.
    const double size = radius + std::abs(cone.top_radius - 1) * radius;
    return {x, y, z,
            make_vec4f(Vec3{cone.top_radius - 1, cone.ends == Ends::kCapped ? 1. : 0., size})};
  }

  static Cone unpack(const Vec4f* /*table*/, const Vec4f* record) {
    return {inverse(unpack_affine(record)), record[3].x + 1.0,
            record[3].y > 0 ? Ends::kCapped : Ends::kOpen};
  }

  static Hull hull(const Cone& cone) {
    const auto& [x, y, z, base] = cone.to_world;
    // This is at least the base's longer semi-axis, which shear may have turned away from x and y.
    const double radius = std::sqrt(std::max(dot(x, x), dot(y, y)) + std::abs(dot(x, y)));
    return {{base, base + z}, radius * std::max(1.0, cone.top_radius)};
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& record, const Rays& rays) {
    const ObjectSpace space(record);
    return intersect_in_object_space(space.point(rays.origin), space.vector(rays.direction),
                                     record.field(3).xyz, -0.0F);
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& record, const Float3& point) {
    const ObjectSpace space(record);
    return surface_at(space.point(point), record.field(3).xyz,
                      [&](const Float3& local)
                          MPITRACE_INLINE_LAMBDA { return space.normal_to_world(local); });
  }

 protected:
  // `params` is field 3, and `t_offset` is as in intersect_between_ends().
  HWY_INLINE static Hit intersect_in_object_space(const Float3& origin, const Float3& direction,
                                                  const Float3& params, Float t_offset) {
    const Float radius = 1.0F + params.x * origin.z;
    const Float widening = params.x * direction.z;

    // This is b^2 - a c, arranged so that the ray origin's distance does not enter it squared.
    const Float moment = origin.x * direction.y - origin.y * direction.x;
    const Float spread_x = radius * direction.x - widening * origin.x;
    const Float spread_y = radius * direction.y - widening * origin.y;
    const Float discriminant = spread_x * spread_x + spread_y * spread_y - moment * moment;
    const Mask hit = discriminant >= 0.0F;
    if (!any(hit)) return no_hit();

    const Roots side = span_inside_side(origin, direction, radius, widening, discriminant);
    return intersect_between_ends(hit, side, origin.z, direction.z, 1.0F, params.y > 0.0F,
                                  t_offset);
  }

  template <class NormalToWorld>
  HWY_INLINE static Surface surface_at(const Float3& at, const Float3& params,
                                       const NormalToWorld& normal_to_world) {
    const Float from_axis = sqrt(at.x * at.x + at.y * at.y);
    const Float inv_radius = 1.0F / max(from_axis, kTiny);
    const Float3 side = normal_to_world({at.x * inv_radius, at.y * inv_radius, -params.x});
    const Mask upper = at.z > 0.5F;
    const Float3 end = normal_to_world({0.0F, 0.0F, select(upper, 1.0F, -1.0F)});

    // A gap in object space, divided by its gradient's length, is a distance in kernel space.
    const Float side_gap = from_axis - (1.0F + params.x * at.z);
    const Float end_gap = select(upper, at.z - 1.0F, at.z);
    const Mask nearer_end =
        end_gap * end_gap * dot(side, side) <= side_gap * side_gap * dot(end, end);
    return {unit(select(nearer_end & (params.y > 0.0F), end, side)), params.z};
  }

 private:
  // Returns the distances between which a ray is inside the infinite cone; lower > upper if it
  // never is.
  HWY_INLINE static Roots span_inside_side(const Float3& origin, const Float3& direction,
                                           Float radius, Float widening, Float discriminant) {
    const Float a = direction.x * direction.x + direction.y * direction.y - widening * widening;
    const Float b = origin.x * direction.x + origin.y * direction.y - radius * widening;
    const Float c = origin.x * origin.x + origin.y * origin.y - radius * radius;
    const Roots roots = solve_quadratic(a, b, c, discriminant);
    const Mask shallow = a > 0.0F;
    if (!any(~shallow)) return roots;

    // A ray steeper than the side hits the cone once, and its mirror image beyond the apex once.
    const Mask opening = widening > 0.0F;
    const Float once = select(a < 0.0F, select(opening, roots.upper, roots.lower), -0.5F * c / b);
    Roots steep{select(opening, once, -kInfinity), select(opening, kInfinity, once)};
    // A ray parallel to the side, or to a cylinder's axis, is inside either everywhere or nowhere.
    const Mask parallel = equal(a, 0.0F) & equal(b, 0.0F);
    const Float reach = select(c < 0.0F, kInfinity, -kInfinity);
    steep = {select(parallel, -reach, steep.lower), select(parallel, reach, steep.upper)};
    return {select(shallow, roots.lower, steep.lower), select(shallow, roots.upper, steep.upper)};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
