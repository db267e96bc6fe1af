#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "common/scene/scene.h"

namespace mpitrace {

inline double distance_to(const Box& box, Vec3 point) {
  return max_abs(max({}, max(box.low - point, point - box.high)));
}

// The places to which a scene's file takes the eye: its cameras' and its keyframes'. They do not
// depend on which pictures are rendered, and tell where the shapes may be seen from very near.
class Viewpoints {
 public:
  explicit Viewpoints(const Scene& scene) {
    constexpr std::size_t kMax = 256;
    std::vector<Vec3> all = scene.keyframe_eyes;
    for (const Camera& camera : scene.cameras) all.push_back(camera.eye);
    // Of too many, an even share is kept, with the last.
    for (std::size_t i = 0; i < all.size(); i += all.size() / kMax + 1)
      points_.push_back(all[all.size() - 1 - i]);
    std::ranges::sort(points_, {},
                      [](Vec3 point) { return std::tuple(point.x, point.y, point.z); });
    points_.erase(std::unique(points_.begin(), points_.end()), points_.end());
  }

  std::span<const Vec3> all() const { return points_; }

  // Returns a range of all() that holds those within `margin` of the box, and maybe others.
  std::span<const Vec3> near(const Box& box, double margin) const {
    if (box.high.x + margin < points_.front().x || box.low.x - margin > points_.back().x) return {};
    const auto first = std::ranges::lower_bound(points_, box.low.x - margin, {}, &Vec3::x);
    auto end = first;
    while (end != points_.end() && end->x <= box.high.x + margin) ++end;
    return {first, end};
  }

 private:
  std::vector<Vec3> points_;
};

}  // namespace mpitrace
