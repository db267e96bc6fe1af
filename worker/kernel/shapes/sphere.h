#pragma once

#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// An ordinary sphere. It has no pack(), since the BVH build writes its record.
//
//   field  x, y, z  w
//   0      centre   radius, negated at the end of a leaf
struct SphereShape : ShapeDefaults {
  using Source = Sphere;

  static Sphere unpack(const Vec4f* /*table*/, const Vec4f* record) {
    return {xyz_of(record[0]), std::abs(record[0].w)};
  }

  static Hull hull(const Sphere& sphere) { return {{sphere.centre}, sphere.radius}; }

  struct Chord {
    Float middle;
    Float half_squared;
  };

  // Works from the ray's closest point to the centre, which keeps a small, distant sphere round
  // (Haines, Guenther and Akenine-Moeller, in Ray Tracing Gems).
  template <class Record>
  HWY_INLINE static Chord chord(const Record& record, const Rays& rays) {
    const auto [centre, radius] = record.field(0);
    const Float3 to_centre = centre - rays.origin;
    const Float middle = dot(to_centre, rays.direction);
    const Float3 closest = to_centre - rays.direction * middle;
    return {middle, radius * radius - dot(closest, closest)};
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& record, const Rays& rays) {
    const auto [middle, half_squared] = chord(record, rays);
    return intersect_chord(middle, half_squared);
  }

  // This is faster where it is hard to predict whether any ray hits.
  HWY_INLINE static Hit intersect_without_branch(const SharedRecord& record, const Rays& rays) {
    const auto [middle, half_squared] = chord(record, rays);
    return ends_of_chord(middle, half_squared);
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& record, const Float3& point) {
    const auto [centre, radius] = record.field(0);
    return {unit(point - centre), abs(radius)};
  }
};

// A sphere that may be huge beside the view, as one that serves as the ground is. Floats would then
// blur its ordinary form, so it is traced as k p.p + 2 g.p + h = 0. The large terms cancel in h,
// which is computed in doubles, so near the origin this form is as accurate as a plane.
//
//   field  x, y, z                  w
//   0      centre                   radius
//   1      g = -centre / radius     k = 1 / radius
//   2      1 if it is huge, or 0    h = (centre.centre - radius^2) / radius
struct LooseSphereShape : ShapeDefaults {
  using Source = Sphere;
  static constexpr bool kBounded = false;
  static constexpr int kHugeField = 2;

  // The eye rays start within `reach` of the origin, in kernel space.
  static std::array<Vec4f, 3> pack(const Sphere& sphere, const KernelSpace& space, double reach) {
    constexpr double kRadiusToGap = 16;
    const Vec3 centre = space.point(sphere.centre);
    const double radius = sphere.radius * space.scale;
    const double gap = length(centre) - radius;
    const bool huge = radius > kRadiusToGap * std::max(std::abs(gap), reach);
    return {make_vec4f(centre, radius), make_vec4f(-centre / radius, 1 / radius),
            make_vec4f(Vec3{huge ? 1. : 0.}, gap * (length(centre) + radius) / radius)};
  }

  static bool is_huge(const SharedRecord& record) { return record.values(kHugeField)[0] != 0; }

  HWY_INLINE static Hit intersect(const SharedRecord& record, const Rays& rays) {
    if (!is_huge(record)) return SphereShape::intersect(record, rays);
    const auto [g, k] = record.field(1);
    const Float3 gradient = rays.origin * k + g;
    const Float b = dot(gradient, rays.direction);
    const Float c = dot(gradient + g, rays.origin) + record.field(kHugeField).w;
    const Float discriminant = b * b - k * c;
    const Roots roots = solve_quadratic(k, b, c, discriminant);
    return first_ahead(discriminant > 0.0F, roots.lower, roots.upper);
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& record, const Float3& point) {
    const auto [centre, radius] = record.field(0);
    const auto [g, k] = record.field(1);
    const Mask huge = record.field(kHugeField).xyz.x > 0.0F;
    return {unit(select(huge, point * k + g, point - centre)), select(huge, 0.0F, radius)};
  }
};

// Returns a bit for each sphere of a leaf, given one for each negative radius from its start on.
HWY_INLINE unsigned spheres_in_leaf(unsigned negative) { return negative ^ (negative - 1); }

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
