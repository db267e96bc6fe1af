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

// The projection onto one face of an item or light buffer, which gives a point a u, a v and a
// depth.
struct BufferView {
  // This rigid map takes kernel space to x and y across the view, and depth along it.
  Affine to_view;
  // In a parallel view, u and v are x and y. Otherwise they are x / depth and y / depth.
  bool parallel = false;
  // The face covers these ranges.
  Interval u{-1, 1};
  Interval v{-1, 1};
};

// The region of a BufferView that a hull covers, and the hull's least depth there. All the bounds
// are conservative.
class Footprint {
 public:
  // Returns nothing if the hull is out of view. `extra_radius` is added to the hull's radius.
  static std::optional<Footprint> of(const ShapeHull& shape, const BufferView& view,
                                     double extra_radius);

  // Returns the range of u that is covered where v is in `vs`. An empty range is inverted.
  Interval u_range(Interval vs) const {
    Interval us = u;
    for (const auto& [slope, low, high] : slabs_) {
      us.low = std::max(us.low, low - std::max(slope * vs.low, slope * vs.high));
      us.high = std::min(us.high, high - std::min(slope * vs.low, slope * vs.high));
    }
    return us;
  }

  // Returns the term of min_depth() that is the same for a row of cells.
  double row_term(Interval vs) const {
    return std::max(front_plane_.y * vs.low, front_plane_.y * vs.high) + front_plane_.z;
  }

  // Returns a lower bound on the hull's depth in one cell. `row_part` is its row's row_term().
  double min_depth(Interval us, double row_part) const {
    const double bound = std::max(front_plane_.x * us.low, front_plane_.x * us.high) + row_part;
    return std::max(nearest, parallel_ ? -bound : 1 / bound);
  }

  // These are the bounds of the whole footprint, and `nearest` is its least depth.
  Interval u;
  Interval v;
  double nearest = 0;
  Ref ref = kNoRef;

 private:
  // The region in which low <= u + slope * v <= high.
  struct Slab {
    double slope, low, high;
  };

  // Finds a plane that has all of the hull behind it, and returns the plane's signed distance from
  // the view's origin. The hull must be in the view's coordinates.
  double set_front_plane(const Hull& hull);
  // Narrows u and v, and adds slabs, to enclose the projected points with `padding` around them.
  void set_outline(const Hull::Corners& points, double padding);

  boost::container::static_vector<Slab, 4> slabs_;
  // For any point of the hull, dot(front_plane_, (u, v, 1)) is at least 1 / depth, or at least
  // -depth in a parallel view.
  Vec3 front_plane_;
  bool parallel_ = false;
};

}  // namespace mpitrace
