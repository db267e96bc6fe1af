#pragma once

#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Returns whether the surface passes so near the kernel's origin, for its radius, that floats would
// blur it. The typical case is a huge sphere that serves as the ground.
inline bool is_huge(const Sphere& sphere, const KernelSpace& space) {
  constexpr double kRadiusToGap = 16;
  const double gap = std::abs(length(sphere.centre - space.origin) - sphere.radius);
  return sphere.radius > kRadiusToGap * gap;
}

// An ordinary sphere.
//
//   field  x, y, z  w
//   0      centre   radius
struct SphereShape : ShapeDefaults {
  using Source = Sphere;

  static bool accepts(const Sphere& sphere, const KernelSpace& space) {
    return !is_huge(sphere, space);
  }

  static std::array<Vec4f, 1> pack(const Sphere& sphere, const KernelSpace& space) {
    return {make_vec4f(space.point(sphere.centre), sphere.radius * space.scale)};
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

  template <class Record>
  HWY_INLINE static Surface surface(const Record& record, const Float3& point) {
    const auto [centre, radius] = record.field(0);
    return {unit(point - centre), radius};
  }
};

// The sphere k p.p + 2 g.p + h = 0. The large terms cancel in h, which is computed in doubles, so
// near the origin this form is as accurate as a plane.
//
//   field  x, y, z               w
//   0      g = -centre / radius  k = 1 / radius
//   1      -                     h = (centre.centre - radius^2) / radius
struct HugeSphereShape : ShapeDefaults {
  using Source = Sphere;
  static constexpr bool kBounded = false;

  static bool accepts(const Sphere& sphere, const KernelSpace& space) {
    return is_huge(sphere, space);
  }

  static std::array<Vec4f, 2> pack(const Sphere& sphere, const KernelSpace& space) {
    const Vec3 centre = space.point(sphere.centre);
    const double radius = sphere.radius * space.scale;
    const double h = (length(centre) - radius) * (length(centre) + radius) / radius;
    return {make_vec4f(-centre / radius, 1 / radius), make_vec4f(Vec3{}, h)};
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& record, const Rays& rays) {
    const auto [g, k] = record.field(0);
    const Float3 gradient = rays.origin * k + g;
    const Float b = dot(gradient, rays.direction);
    const Float c = dot(gradient + g, rays.origin) + record.field(1).w;
    const Float discriminant = b * b - k * c;
    const Roots roots = solve_quadratic(k, b, c, discriminant);
    return first_ahead(discriminant > 0.0F, roots.lower, roots.upper);
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& record, const Float3& point) {
    const auto [g, k] = record.field(0);
    return {unit(point * k + g), 0.0F};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
