#pragma once

#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

struct DiscShape : FlatShape {
  using Source = Disc;

  static std::array<Row, 2> pack(const Disc& disc, const Frame& frame) {
    return {frame.plane(disc.normal, disc.centre),
            make_row(frame.point(disc.centre), disc.radius * frame.scale)};
  }

  template <class Record>
  HWY_INLINE static Crossing intersect(const Record& shape, const Rays& rays) {
    const auto [ahead, distance] = cross_plane(shape, rays);
    const auto [centre, radius] = shape.row(1);
    const Float3 from_centre = rays.at(distance) - centre;
    return {ahead & (dot(from_centre, from_centre) <= radius * radius), distance};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
