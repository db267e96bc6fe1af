#pragma once

#include <algorithm>
#include <optional>

#include "common/math/affine.h"
#include "worker/kernel/hull.h"

namespace mpitrace {

struct Interval {
  double low = 0;
  double high = 0;

  double size() const { return high - low; }
};

// A way of seeing the scene as a picture with coordinates u and v, and a depth.
struct BufferView {
  // A rigid map from the kernel's space, to x and y across the view and depth along it.
  Affine into;
  // Then u and v are x and y. Otherwise they are x / depth and y / depth.
  bool parallel = false;
  // What is in view.
  Interval u{-1, 1};
  Interval v{-1, 1};
};

// Where a hull shows in an outlook, and how near it comes. Every answer errs on the safe side.
class Footprint {
 public:
  // Empty if it is out of view. `margin` is added to the hull's radius.
  static std::optional<Footprint> of(const ShapeHull& shape, const BufferView& view, double margin);

  // Over those values of v. It may be inverted.
  Interval u_over(Interval vs) const {
    Interval us = u;
    for (const auto& [slope, low, high] : slabs_) {
      us.low = std::max(us.low, low - std::max(slope * vs.low, slope * vs.high));
      us.high = std::min(us.high, high - std::min(slope * vs.low, slope * vs.high));
    }
    return us;
  }

  // The part of least_depth() that a row of cells shares.
  double front_over(Interval vs) const {
    return std::max(front_.y * vs.low, front_.y * vs.high) + front_.z;
  }

  double least_depth(Interval us, double front_of_row) const {
    const double bound = std::max(front_.x * us.low, front_.x * us.high) + front_of_row;
    return std::max(nearest, parallel_ ? -bound : 1 / bound);
  }

  Interval u;
  Interval v;
  double nearest = 0;
  Ref ref = kNoRef;

 private:
  // low <= u + slope * v <= high.
  struct Slab {
    double slope, low, high;
  };

  // Takes the hull in the outlook's coordinates. Returns how far a plane before it is from the eye.
  double set_front(const Hull& hull);
  void set_outline(const Hull::Corners& points, double reach);

  boost::container::static_vector<Slab, 4> slabs_;
  // dot(front_, (u, v, 1)) is at least 1 / depth, or -depth in a parallel outlook.
  Vec3 front_;
  bool parallel_ = false;
};

}  // namespace mpitrace
