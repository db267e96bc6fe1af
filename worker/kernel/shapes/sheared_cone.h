#pragma once

#include "worker/kernel/shapes/cone.h"
#include "worker/kernel/shapes/ellipsoid.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A cone so sheared that a single map in floats would blur it. A ray is taken into the space of the
// cone's principal axes, advanced there to its closest approach, and only then taken on into object
// space.
//
//   field  x, y, z, w
//   0..2   the map to the principal axes' space (see pack_affine())
//   3      as in ConeShape
//   4..6   the rows of the linear map from there to object space; w is unused
struct ShearedConeShape : ConeShape {
  static bool accepts(const Cone& cone) {
    const auto& [x, y, z, base] = cone.to_world;
    // With orthogonal axes, the determinant is the product of their lengths. Shear shrinks it.
    return std::abs(cone.to_world.determinant()) < 0.25 * length(x) * length(y) * length(z);
  }

  static std::array<Vec4f, 7> pack(const Cone& cone, const KernelSpace& space) {
    const Affine principal = with_principal_axes(cone.to_world);
    const auto [x, y, z] = space.to_object(principal);
    const auto [u, v, w] = pack_affine(inverse(cone.to_world) * principal);
    return {x, y, z, ConeShape::pack(cone, space)[3], u, v, w};
  }

  static Cone unpack(const Vec4f* table, const Vec4f* record) {
    Cone cone = ConeShape::unpack(table, record);
    cone.to_world = cone.to_world * inverse(unpack_affine(record + 4));
    return cone;
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& record, const Rays& rays) {
    const ObjectSpace space(record);
    const Float3 direction = space.vector(rays.direction);
    const ClosestApproach near(space.point(rays.origin), direction);
    return intersect_in_object_space(principal_to_object(record, near.point),
                                     principal_to_object(record, direction), record.field(3).xyz,
                                     near.distance);
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& record, const Float3& point) {
    const ObjectSpace space(record);
    return surface_at(principal_to_object(record, space.point(point)), record.field(3).xyz,
                      [&](const Float3& local) MPITRACE_INLINE_LAMBDA {
                        return space.normal_to_world(record.field(4).xyz * local.x +
                                                     record.field(5).xyz * local.y +
                                                     record.field(6).xyz * local.z);
                      });
  }

 private:
  template <class Record>
  HWY_INLINE static Float3 principal_to_object(const Record& record, const Float3& v) {
    return {dot(record.field(4).xyz, v), dot(record.field(5).xyz, v), dot(record.field(6).xyz, v)};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
