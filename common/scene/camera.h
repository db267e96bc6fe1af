#pragma once

#include <limits>

#include "common/math/vec3.h"

namespace mpitrace {

// Field of view, handedness and pixel conventions are all folded into these numbers.
struct Camera {
  Vec3 eye;
  // Has unit length.
  Vec3 forward{0, 0, 1};
  // One pixel's step, perpendicular to `forward`, on the plane at distance 1.
  Vec3 right;
  Vec3 down;
  // The pixel, usually fractional, whose ray runs along `forward`.
  double centre_x = 0;
  double centre_y = 0;
  // Eye rays see only what lies between these depths along `forward`.
  double near = 0;
  double far = std::numeric_limits<double>::infinity();

  // The same view, with one pixel for each square of `across` by `across`.
  Camera coarsened(int across) const {
    const double shift = (across - 1) / 2.0;
    return {eye,
            forward,
            right * across,
            down * across,
            (centre_x - shift) / across,
            (centre_y - shift) / across,
            near,
            far};
  }

  Vec3 toward_pixel(double x, double y) const {
    return forward + right * (x - centre_x) + down * (y - centre_y);
  }
};

}  // namespace mpitrace
