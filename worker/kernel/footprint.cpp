#include "worker/kernel/footprint.h"

#include <cmath>

namespace mpitrace {
namespace {

// Covers the rounding of a ray's u and v.
constexpr double kSlopeMargin = 0x1p-17;
constexpr Vec3 kNoFront{0, 0, 1e30};

double reach_of(Interval interval) { return std::max(-interval.low, interval.high); }

inline Interval extent_along(Vec3 axis, const Hull::Corners& points) {
  Interval extent{dot(axis, points[0]), dot(axis, points[0])};
  for (const Vec3& point : points) {
    extent = {std::min(extent.low, dot(axis, point)), std::max(extent.high, dot(axis, point))};
  }
  return extent;
}

inline bool is_beside_view(const Box& box, const BufferView& view) {
  const double deepest = box.high.z;
  return deepest <= 0 || box.low.x > view.u.high * deepest || box.high.x < view.u.low * deepest ||
         box.low.y > view.v.high * deepest || box.high.y < view.v.low * deepest;
}

// Of a plane that holds the corners, and faces the eye as squarely as it can.
Vec3 front_normal(const Hull::Corners& corners, Vec3 sight) {
  if (corners.size() == 1) return sight;
  const Vec3 edge = corners[1] - corners[0];
  if (corners.size() == 2) return cross(edge, cross(sight, edge));
  const Vec3 normal = cross(edge, corners[2] - corners[0]);
  return dot(normal, sight) < 0 ? -normal : normal;
}

}  // namespace

double Footprint::set_front(const Hull& hull) {
  front_ = kNoFront;
  Vec3 normal = front_normal(hull.corners, parallel_ ? Vec3{0, 0, 1} : hull.corners[0]);
  const double size = length(normal);
  if (!(size > 0)) return 0;
  normal = normal * (1 / size);
  const double offset = extent_along(normal, hull.corners).low - hull.radius;
  if (parallel_ && normal.z > 1e-6) front_ = Vec3{normal.x, normal.y, -offset} * (1 / normal.z);
  if (!parallel_ && offset > 0) front_ = normal * (1 / offset);
  return offset;
}

void Footprint::set_outline(const Hull::Corners& points, double reach) {
  const auto narrow = [&](Interval& side, Vec3 axis) {
    const Interval extent = extent_along(axis, points);
    side = {std::max(side.low, extent.low - reach), std::min(side.high, extent.high + reach)};
  };
  narrow(u, {1, 0, 0});
  narrow(v, {0, 1, 0});

  const auto add_slab = [&](double slope) {
    if (!(std::abs(slope) < 1e4) || slabs_.size() == slabs_.capacity()) return;
    const Interval extent = extent_along({1, slope, 0}, points);
    const double widening = reach * std::sqrt(1 + slope * slope);
    slabs_.push_back({slope, extent.low - widening, extent.high + widening});
  };
  if (points.size() <= 2) {
    add_slab(1);
    add_slab(-1);
  }
  const std::size_t edges = points.size() <= 2 ? points.size() - 1 : points.size();
  for (std::size_t i = 0; i < edges; ++i) {
    const Vec3 edge = points[i + 1 == points.size() ? 0 : i + 1] - points[i];
    add_slab(-edge.x / edge.y);
  }
}

std::optional<Footprint> Footprint::of(const ShapeHull& shape, const BufferView& view,
                                       double margin) {
  const Box around =
      Box::around(view.into.point(shape.centre), Vec3{1, 1, 1} * (shape.reach + margin));
  if (!view.parallel && is_beside_view(around, view)) return std::nullopt;
  Hull hull = shape.hull;
  hull.radius += margin;
  for (Vec3& corner : hull.corners) corner = view.into.point(corner);
  const Box box = hull.box();
  if (!view.parallel && is_beside_view(box, view)) return std::nullopt;

  Footprint footprint;
  footprint.u = view.u;
  footprint.v = view.v;
  footprint.nearest = box.low.z;
  footprint.ref = shape.ref;
  footprint.parallel_ = view.parallel;
  const double to_front = footprint.set_front(hull);
  double reach = hull.radius;

  if (!view.parallel) {
    // What is in view and so far from the eye has some depth, and the rest can be cut away.
    const double distance = std::max(to_front, length(max({}, max(box.low, -box.high))));
    const double widest = length({reach_of(view.u), reach_of(view.v), 1});
    footprint.nearest = std::max(footprint.nearest, distance / widest);
    const double least_core_depth =
        std::max(box.low.z + hull.radius, distance / widest - hull.radius);
    if (least_core_depth <= hull.radius) return footprint;
    if (least_core_depth > box.low.z + hull.radius) hull = hull.cut({0, 0, 1}, least_core_depth);
    if (hull.corners.empty()) return std::nullopt;

    double aside = 0;
    for (Vec3& corner : hull.corners) {
      corner = corner * (1 / corner.z);
      aside = std::max(aside, dot(corner, corner));
    }
    // A step of length r from depth z, which ends at (u, v), moves by r |(u, v, 1)| / z at most.
    const double slope = hull.radius / least_core_depth;
    reach = slope * std::min(widest, std::sqrt(aside) + slope * widest) + kSlopeMargin;
  }
  footprint.set_outline(hull.corners, reach);
  if (footprint.u.size() < 0 || footprint.v.size() < 0) return std::nullopt;
  return footprint;
}

}  // namespace mpitrace
