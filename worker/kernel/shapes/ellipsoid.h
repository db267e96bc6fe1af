#pragma once

#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Returns a map to the same ellipsoid whose axes are orthogonal, found by Jacobi rotations. With
// skewed axes, a very flat ellipsoid would spread the rounding error of its thin direction over all
// three, and give hits far outside it.
inline Affine with_principal_axes(Affine map) {
  const auto orthogonalize = [](Vec3& a, Vec3& b) {
    constexpr double kMaxCosine = 1e-3;
    if (std::abs(dot(a, b)) <= kMaxCosine * length(a) * length(b)) return;
    const double cotangent = (dot(b, b) - dot(a, a)) / (2 * dot(a, b));
    const double tangent = std::copysign(1.0, cotangent) /
                           (std::abs(cotangent) + std::sqrt(1 + cotangent * cotangent));
    const double cosine = 1 / std::sqrt(1 + tangent * tangent);
    const Vec3 rotated = (a - b * tangent) * cosine;
    b = (b + a * tangent) * cosine;
    a = rotated;
  };
  constexpr int kSweeps = 6;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    orthogonalize(map.x, map.y);
    orthogonalize(map.x, map.z);
    orthogonalize(map.y, map.z);
  }
  return map;
}

// The point where a ray comes nearest to (0, 0, 0). Cross products keep a thin axis's large terms
// from cancelling.
struct ClosestApproach {
  Float inv_square;
  Float distance;
  Float3 point;

  HWY_INLINE ClosestApproach(const Float3& origin, const Float3& direction)
      : inv_square(1.0F / dot(direction, direction)),
        distance(-dot(origin, direction) * inv_square),
        point(cross(direction * inv_square, cross(origin, direction))) {}
};

// An ellipsoid, which in object space is the unit sphere.
//
//   field  x, y, z                  w
//   0..2   the map to object space (see pack_affine())
//   3      -                        Surface::size
struct EllipsoidShape : ShapeDefaults {
  using Source = Ellipsoid;

  static std::array<Vec4f, 4> pack(const Ellipsoid& ellipsoid, const KernelSpace& space) {
    const auto [x, y, z] = space.to_object(with_principal_axes(ellipsoid.to_world));
    return {x, y, z, make_vec4f(Vec3{}, max_abs(bounds(ellipsoid).size()) / 2 * space.scale)};
  }

  static Ellipsoid unpack(const Vec4f* /*table*/, const Vec4f* record) {
    return {inverse(unpack_affine(record))};
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& record, const Rays& rays) {
    const ObjectSpace space(record);
    const ClosestApproach near(space.point(rays.origin), space.vector(rays.direction));
    return intersect_chord(near.distance, (1.0F - dot(near.point, near.point)) * near.inv_square);
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& record, const Float3& point) {
    const ObjectSpace space(record);
    return {unit(space.normal_to_world(space.point(point))), record.field(3).w};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
