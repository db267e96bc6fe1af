#include "worker/kernel/screen_extent.h"

#include <algorithm>
#include <cmath>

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

std::vector<ScreenExtent> project_extents(std::span<const PrimRef> prims, const KernelSpace& space,
                                          const Camera& camera, Resolution size, bool sorted) {
  const Vec3 eye = space.point(camera.eye);
  const auto from_eye = [&](BoxCorner corner) {
    return Vec3{corner[0], corner[1], corner[2]} - eye;
  };
  const double start = space.start_depth * space.scale;
  std::vector<ScreenExtent> extents;
  for (const PrimRef& prim : prims) {
    const Box box{from_eye(prim.box().low), from_eye(prim.box().high)};
    const Interval depth = along(camera.forward, box);
    if (depth.high <= start) continue;
    const Interval x = pixels_along(camera.right, camera.centre_x, size.width, box, depth);
    const Interval y = pixels_along(camera.down, camera.centre_y, size.height, box, depth);
    if (x.low > x.high || y.low > y.high) continue;
    extents.push_back({static_cast<int>(x.low), static_cast<int>(x.high), static_cast<int>(y.low),
                       static_cast<int>(y.high),
                       static_cast<float>(std::max(0.0, depth.low - start)), prim.ref()});
  }
  if (sorted) std::ranges::sort(extents, {}, &ScreenExtent::nearest);
  return extents;
}

}  // namespace mpitrace
