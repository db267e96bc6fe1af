#include "worker/kernel/hull.h"

#include <algorithm>

namespace mpitrace {

Hull Hull::around(const Cuboid& cuboid) {
  const auto& [x, y, z, centre] = cuboid.to_world;
  std::array axes = {x, y, z};
  std::ranges::sort(axes, {}, [](Vec3 axis) { return dot(axis, axis); });
  const auto& [c, b, a] = axes;
  if (length(b) > 2 * length(c))
    return {{centre - a - b, centre + a - b, centre + a + b, centre - a + b}, length(c)};
  if (length(a) > 2 * length(b)) return {{centre - a, centre + a}, length(b + c)};
  return {{centre}, length(a + b + c)};
}

Box Hull::box() const {
  Box box{corners[0], corners[0]};
  for (const Vec3& corner : corners) box = merge(box, {corner, corner});
  const Vec3 margin{radius, radius, radius};
  return {box.low - margin, box.high + margin};
}

Hull Hull::cut(Vec3 normal, double offset) const {
  Hull part{{}, radius};
  const std::size_t count = corners.size();
  for (std::size_t i = 0; i < count; ++i) {
    // Only rounding in a polygon with no area can make so many corners.
    if (part.corners.size() + 2 > Corners::static_capacity) return *this;
    const Vec3 from = corners[i];
    const Vec3 to = corners[i + 1 == count ? 0 : i + 1];
    const double from_height = dot(normal, from) - offset;
    const double to_height = dot(normal, to) - offset;
    if (from_height >= 0) part.corners.push_back(from);
    // A segment has one edge, which must not be cut again on the way back.
    const bool is_edge = count > 2 || i == 0;
    if (is_edge && from_height * to_height < 0) {
      part.corners.push_back(from + (to - from) * (from_height / (from_height - to_height)));
    }
  }
  return part;
}

ShapeHull::ShapeHull(Hull unpadded, Ref shape_ref) : hull(std::move(unpadded)), ref(shape_ref) {
  const Box box = hull.box();
  const double padding = kBoxPadding * std::max(max_abs(box.low), max_abs(box.high));
  hull.radius += padding;
  centre = box.centre();
  bounding_radius = length(box.size()) / 2 + padding;
}

}  // namespace mpitrace
