#include "worker/kernel/build/choose_view_space.h"

#include <algorithm>
#include <cmath>

namespace mpitrace {
namespace {

// Returns whether the space's rounding would blur the gap between the rays' start and a loose
// shape. Across a plane that faces along an axis, a gap of 0 stays exactly 0.
bool blurs_gap(const KernelSpace& space, Vec3 start, const LooseShape& loose) {
  constexpr double kMaxDistanceToGap = 0x1p14;
  const double gap = loose.distance_from(start);
  const auto* plane = std::get_if<Plane>(&loose.shape);
  if (gap == 0 && plane != nullptr && max_abs(plane->normal) == 1) return false;
  return gap * kMaxDistanceToGap < max_abs(start - space.origin);
}

// The main space is kept unless another is much nearer, since it most likely has the most shapes.
std::size_t nearest_space(std::span<const KernelSpace> spaces, Vec3 point) {
  constexpr double kMuchNearer = 16;
  const auto distance = [&](const KernelSpace& space) {
    return max_abs(point - space.origin) * (&space == spaces.data() ? 1 : kMuchNearer);
  };
  return std::ranges::min_element(spaces, {}, distance) - spaces.begin();
}

// Returns how far out the eye rays start, so that an eye on a curved surface does not see it.
double first_step(double from_origin, double smallest_size, std::span<const LooseShape> loose) {
  double step = smallest_size * 0x1p-18;
  for (const LooseShape& each : loose) {
    // An eye on a loose sphere gets the huge form, which is far more accurate.
    if (const auto* sphere = std::get_if<Sphere>(&each.shape))
      step = std::min(step, sphere->radius * 0x1p-30);
  }
  return (std::isinf(step) ? 0 : step) + from_origin * 0x1p-20;
}

}  // namespace

ViewSpace choose_view_space(const Camera& camera, double origin_depth, const SceneSpaces& scene,
                            std::span<const std::uint32_t> first_bricks,
                            std::span<const LooseShape> loose) {
  const Vec3 start = camera.eye + camera.forward * origin_depth;
  const std::size_t nearest = nearest_space(scene.spaces, start);
  ViewSpace view{scene.spaces[nearest], first_bricks[nearest], origin_depth, origin_depth};

  const auto is_blurred = [&](const LooseShape& each) {
    return blurs_gap(view.space, start, each);
  };
  if (std::isinf(scene.smallest_size) || std::ranges::any_of(loose, is_blurred)) {
    view.space.origin = start;
    view.brick = kNoBrick;
  }
  if (origin_depth == 0)
    view.start_depth = first_step(max_abs(start - view.space.origin), scene.smallest_size, loose);
  view.start_depth = std::max(view.start_depth, camera.near);
  return view;
}

}  // namespace mpitrace
