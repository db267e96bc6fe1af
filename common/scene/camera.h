#pragma once

#include <cstdint>
#include <limits>

#include "common/math/vec3.h"

namespace mpitrace {

// A thin lens. A pixel's eye rays start all over the lens, and converge at the depth `focus`.
struct Lens {
  enum class Shape : std::uint64_t { kRound, kRectangular };

  // These half-axes run from the lens's centre to its edge. Both are zero for a pinhole.
  Vec3 right{};
  Vec3 down{};
  double focus = 1;
  Shape shape = Shape::kRound;
};

// A camera. The file's field of view, handedness and pixel conventions are folded into its numbers.
struct Camera {
  enum class Projection : std::uint64_t { kPerspective, kOrthographic };
  Vec3 eye;
  // `forward` has unit length.
  Vec3 forward{0, 0, 1};
  // These are the steps of one pixel, perpendicular to `forward`, on the plane at distance 1. An
  // orthographic camera moves its rays' origins by them instead.
  Vec3 right;
  Vec3 down;
  // The ray through these pixel coordinates, which need not be whole, runs along `forward`.
  double centre_x = 0;
  double centre_y = 0;
  // Eye rays see only what lies between these depths along `forward`.
  double near = 0;
  double far = std::numeric_limits<double>::infinity();
  Projection projection = Projection::kPerspective;
  Lens lens{};

  bool has_lens() const { return projection == Projection::kPerspective && lens.right != Vec3{}; }
  // Returns whether all eye rays pass through `eye`.
  bool is_pinhole() const { return projection == Projection::kPerspective && !has_lens(); }

  // Returns the same camera with one pixel for each square of `across` by `across` pixels.
  Camera coarsened(int across) const {
    const double shift = (across - 1) / 2.0;
    Camera coarse = *this;
    coarse.right = right * across;
    coarse.down = down * across;
    coarse.centre_x = (centre_x - shift) / across;
    coarse.centre_y = (centre_y - shift) / across;
    return coarse;
  }

  Vec3 toward_pixel(double x, double y) const {
    return forward + right * (x - centre_x) + down * (y - centre_y);
  }
};

}  // namespace mpitrace
