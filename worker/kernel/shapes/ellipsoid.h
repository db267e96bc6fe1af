#pragma once

#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The same ellipsoid, with half-axes at right angles, by Jacobi's rotations. Those of a very flat
// one would otherwise spread the rounding of its thin direction over all three, and give crossings
// far outside it.
inline Affine with_principal_axes(Affine map) {
  const auto square_up = [](Vec3& a, Vec3& b) {
    constexpr double kSquareEnough = 1e-3;
    if (std::abs(dot(a, b)) <= kSquareEnough * length(a) * length(b)) return;
    const double cotangent = (dot(b, b) - dot(a, a)) / (2 * dot(a, b));
    const double tangent = std::copysign(1.0, cotangent) /
                           (std::abs(cotangent) + std::sqrt(1 + cotangent * cotangent));
    const double cosine = 1 / std::sqrt(1 + tangent * tangent);
    const Vec3 turned = (a - b * tangent) * cosine;
    b = (b + a * tangent) * cosine;
    a = turned;
  };
  constexpr int kSweeps = 6;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    square_up(map.x, map.y);
    square_up(map.x, map.z);
    square_up(map.y, map.z);
  }
  return map;
}

// Where a ray comes nearest to the origin. Cross products keep a thin axis' large terms from
// cancelling.
struct ClosestApproach {
  Float per_square;
  Float distance;
  Float3 point;

  HWY_INLINE ClosestApproach(const Float3& from, const Float3& step)
      : per_square(1.0F / dot(step, step)),
        distance(-dot(from, step) * per_square),
        point(cross(step * per_square, cross(from, step))) {}
};

// In its own space: the unit sphere.
struct EllipsoidShape : SolidShape {
  using Source = Ellipsoid;

  static std::array<Vec4f, 4> pack(const Ellipsoid& ellipsoid, const KernelSpace& space) {
    const auto [x, y, z] = space.into(with_principal_axes(ellipsoid.to_world));
    return {x, y, z, make_vec4f(Vec3{}, max_abs(bounds(ellipsoid).size()) / 2 * space.scale)};
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& shape, const Rays& rays) {
    const ObjectSpace space(shape);
    const ClosestApproach near(space.point(rays.origin), space.vector(rays.direction));
    return intersect_chord(near.distance, (1.0F - dot(near.point, near.point)) * near.per_square);
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& shape, const Float3& point) {
    const ObjectSpace space(shape);
    return {unit(space.normal_to_world(space.point(point))), shape.field(3).w};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
