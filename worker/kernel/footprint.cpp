#include "worker/kernel/footprint.h"

#include <cmath>

namespace mpitrace {
namespace {

// This padding covers the rounding of a ray's u and v.
constexpr double kUvPadding = 0x1p-17;
// This front plane bounds nothing: it gives a depth near 0, or of -1e30 in a parallel view.
constexpr Vec3 kNoFrontPlane{0, 0, 1e30};

double max_magnitude(Interval interval) { return std::max(-interval.low, interval.high); }

inline Interval extent_along(Vec3 axis, const Hull::Corners& points) {
  Interval extent{dot(axis, points[0]), dot(axis, points[0])};
  for (const Vec3& point : points) {
    extent = {std::min(extent.low, dot(axis, point)), std::max(extent.high, dot(axis, point))};
  }
  return extent;
}

inline bool is_outside_view(const Box& box, const BufferView& view) {
  const double deepest = box.high.z;
  return deepest <= 0 || box.low.x > view.u.high * deepest || box.high.x < view.u.low * deepest ||
         box.low.y > view.v.high * deepest || box.high.y < view.v.low * deepest;
}

// Returns the normal of a plane that holds the corners. Of all such normals, it is the nearest to
// `view_direction`.
Vec3 front_plane_normal(const Hull::Corners& corners, Vec3 view_direction) {
  if (corners.size() == 1) return view_direction;
  const Vec3 edge = corners[1] - corners[0];
  if (corners.size() == 2) return cross(edge, cross(view_direction, edge));
  const Vec3 normal = cross(edge, corners[2] - corners[0]);
  return dot(normal, view_direction) < 0 ? -normal : normal;
}

}  // namespace

double Footprint::set_front_plane(const Hull& hull) {
  front_plane_ = kNoFrontPlane;
  Vec3 normal = front_plane_normal(hull.corners, parallel_ ? Vec3{0, 0, 1} : hull.corners[0]);
  const double size = length(normal);
  if (!(size > 0)) return 0;
  normal = normal * (1 / size);
  const double offset = extent_along(normal, hull.corners).low - hull.radius;
  if (parallel_ && normal.z > 1e-6)
    front_plane_ = Vec3{normal.x, normal.y, -offset} * (1 / normal.z);
  if (!parallel_ && offset > 0) front_plane_ = normal * (1 / offset);
  return offset;
}

void Footprint::set_outline(const Hull::Corners& points, double padding) {
  const auto narrow = [&](Interval& side, Vec3 axis) {
    const Interval extent = extent_along(axis, points);
    side = {std::max(side.low, extent.low - padding), std::min(side.high, extent.high + padding)};
  };
  narrow(u, {1, 0, 0});
  narrow(v, {0, 1, 0});

  const auto add_slab = [&](double slope) {
    if (!(std::abs(slope) < 1e4) || slabs_.size() == slabs_.capacity()) return;
    const Interval extent = extent_along({1, slope, 0}, points);
    const double slab_padding = padding * std::sqrt(1 + slope * slope);
    slabs_.push_back({slope, extent.low - slab_padding, extent.high + slab_padding});
  };
  // Diagonal slabs trim the box's corners around a circle, or around a segment's round ends.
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
                                       double extra_radius) {
  const Box around = Box::around(view.to_view.point(shape.centre),
                                 Vec3{1, 1, 1} * (shape.bounding_radius + extra_radius));
  if (!view.parallel && is_outside_view(around, view)) return std::nullopt;
  Hull hull = shape.hull;
  hull.radius += extra_radius;
  for (Vec3& corner : hull.corners) corner = view.to_view.point(corner);
  const Box box = hull.box();
  if (!view.parallel && is_outside_view(box, view)) return std::nullopt;

  Footprint footprint;
  footprint.u = view.u;
  footprint.v = view.v;
  footprint.nearest = box.low.z;
  footprint.ref = shape.ref;
  footprint.parallel_ = view.parallel;
  const double to_front_plane = footprint.set_front_plane(hull);
  double padding = hull.radius;

  if (!view.parallel) {
    // A point's secant, |(u, v, 1)|, is its distance from the view's origin divided by its depth.
    // No part of the hull is nearer than `distance`, so any part at a depth of less than distance /
    // max_secant is out of view, and can be cut away.
    const double distance = std::max(to_front_plane, length(max({}, max(box.low, -box.high))));
    const double max_secant = length({max_magnitude(view.u), max_magnitude(view.v), 1});
    footprint.nearest = std::max(footprint.nearest, distance / max_secant);
    const double min_corner_depth =
        std::max(box.low.z + hull.radius, distance / max_secant - hull.radius);
    // A hull that may reach depth 0 has no bounded projection, so it covers the whole face.
    if (min_corner_depth <= hull.radius) return footprint;
    if (min_corner_depth > box.low.z + hull.radius) hull = hull.cut({0, 0, 1}, min_corner_depth);
    if (hull.corners.empty()) return std::nullopt;

    double corner_secant_squared = 0;
    for (Vec3& corner : hull.corners) {
      corner = corner * (1 / corner.z);
      corner_secant_squared = std::max(corner_secant_squared, dot(corner, corner));
    }
    // Moving a point of depth z by r shifts its (u, v) by at most r / z times its new secant. That
    // secant is at most max_secant in view, and at most the corners' largest plus the shift.
    const double radius_per_depth = hull.radius / min_corner_depth;
    padding = radius_per_depth * std::min(max_secant, std::sqrt(corner_secant_squared) +
                                                          radius_per_depth * max_secant) +
              kUvPadding;
  }
  footprint.set_outline(hull.corners, padding);
  if (footprint.u.size() < 0 || footprint.v.size() < 0) return std::nullopt;
  return footprint;
}

}  // namespace mpitrace
