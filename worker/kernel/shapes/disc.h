#pragma once

#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A disc, which may have a hole.
//
//   field  x, y, z      w
//   0      unit normal  plane's offset
//   1      centre       radius
//   2      -            hole's radius
struct DiscShape : FlatShape {
  using Source = Disc;

  static std::array<Vec4f, 3> pack(const Disc& disc, const KernelSpace& space) {
    return {space.plane(disc.normal, disc.centre),
            make_vec4f(space.point(disc.centre), disc.radius * space.scale),
            make_vec4f(Vec3{}, disc.hole_radius * space.scale)};
  }

  static Disc unpack(const Vec4f* /*table*/, const Vec4f* record) {
    return {xyz_of(record[1]), xyz_of(record[0]), record[1].w, record[2].w};
  }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& record, const Rays& rays) {
    const auto [ahead, distance, second] = intersect_plane(record, rays);
    const auto [centre, radius] = record.field(1);
    const Float3 from_centre = rays.at(distance) - centre;
    const Float square = dot(from_centre, from_centre);
    const Float hole = record.field(2).w;
    return {ahead & (square <= radius * radius) & (square >= hole * hole), distance};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
