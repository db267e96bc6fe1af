#pragma once

#include "worker/kernel/listed_shapes.h"
#include "worker/kernel/shapes/polygon.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A triangle with interpolated normals. An affine map takes a point's offset from corner 0 to its
// shading normal, which is then normalized.
//
//   field  x, y, z         w
//   0      unit normal     plane's offset
//   1..3   corners 0 to 2  -
//   4..6   the map to the shading normal (see pack_affine())
struct SmoothTriangleShape : PolygonShape<3> {
  using Source = SmoothTriangle;
  static constexpr bool kSmooth = true;

  static std::array<Vec4f, 7> pack(const SmoothTriangle& triangle, const KernelSpace& space) {
    const Vec3 flat = unit(triangle.area_vector());
    std::array<Vec3, 3> normals = triangle.normals;
    for (Vec3& normal : normals) normal = normal == Vec3{} ? flat : unit(normal);
    const auto& [a, b, c] = triangle.corners;
    const Affine to_weights = inverse({(b - a) * space.scale, (c - a) * space.scale, flat, {}});
    const Affine map =
        Affine{normals[1] - normals[0], normals[2] - normals[0], {}, normals[0]} * to_weights;
    const auto [plane, first, second, third] = PolygonShape<3>::pack(triangle, space);
    const auto [x, y, z] = pack_affine(map);
    return {plane, first, second, third, x, y, z};
  }

  template <class Record>
  HWY_INLINE static Float3 shading_normal(const Record& record, const Float3& point) {
    constexpr int kFirstMapField = 4;
    const Float3 interpolated =
        ObjectSpace(record, kFirstMapField).point(point - record.field(1).xyz);
    // Opposed normals may cancel.
    return select(dot(interpolated, interpolated) > 1e-12F, unit(interpolated),
                  record.field(0).xyz);
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
