#include "worker/kernel/screen_extent.h"

#include <algorithm>
#include <cmath>

#include "worker/kernel/build/unpack_shapes.h"
#include "worker/kernel/footprint.h"

namespace mpitrace {
namespace {

// Returns the range of dot(point, axis) over a box.
Interval along(Vec3 axis, const Box& box) {
  const Vec3 half = box.size() / 2;
  const double radius =
      std::abs(axis.x) * half.x + std::abs(axis.y) * half.y + std::abs(axis.z) * half.z;
  return {dot(box.centre(), axis) - radius, dot(box.centre(), axis) + radius};
}

// Returns the columns or rows that a box may cover; `step` is the vector from one to the next. A
// box that reaches behind the eye has no bound on the side where it does so.
Interval pixels_along(Vec3 step, double centre, int count, const Box& box, Interval depth) {
  const Interval lateral = along(step / dot(step, step), box);
  const double nearest = std::max(depth.low, 1e-30);
  // A pixel's samples lie up to half a pixel from it; the rest of the margin is for rounding.
  const double low = lateral.low / (lateral.low < 0 ? nearest : depth.high) + centre - 1;
  const double high = lateral.high / (lateral.high > 0 ? nearest : depth.high) + centre + 1;
  return {std::ceil(std::max(low, 0.0)), std::floor(std::min(high, count - 1.0))};
}

}  // namespace

std::vector<ScreenExtent> project_extents(const Geometry& geometry, std::span<const Ref> shapes,
                                          const ViewSpace& view_space, const Camera& camera,
                                          Resolution size, bool sorted) {
  const Vec3 eye = view_space.space.point(camera.eye);
  const double start = view_space.start_depth * view_space.space.scale;
  std::vector<ScreenExtent> extents;
  for (const Ref shape : shapes) {
    const Box tight = bounds_of(geometry.records, shape);
    const double padding =
        kBoxPadding * std::max({max_abs(tight.low), max_abs(tight.high),
                                view_space.origin_depth == 0 ? max_abs(eye) : 0});
    const Box box = Box::around(tight.centre() - eye, tight.size() * 0.5 + Vec3{1, 1, 1} * padding);
    const Interval depth = along(camera.forward, box);
    if (depth.high <= start) continue;
    const Interval x = pixels_along(camera.right, camera.centre_x, size.width, box, depth);
    const Interval y = pixels_along(camera.down, camera.centre_y, size.height, box, depth);
    if (x.low > x.high || y.low > y.high) continue;
    extents.push_back({static_cast<int>(x.low), static_cast<int>(x.high), static_cast<int>(y.low),
                       static_cast<int>(y.high),
                       static_cast<float>(std::max(0.0, depth.low - start)), shape});
  }
  if (sorted) std::ranges::sort(extents, {}, &ScreenExtent::nearest);
  return extents;
}

}  // namespace mpitrace
