#include "common/formats/geometry/polygons.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace mpitrace {
namespace {

// Triangulates by ear clipping, which rests on Meisters' two ears theorem. An ear is a convex
// corner whose triangle contains no other part of the polygon.
class EarClipper {
 public:
  explicit EarClipper(std::span<const Vec3> corners)
      : corners_(corners), normal_(area_vector(corners)), links_(corners.size()) {
    const std::size_t count = corners.size();
    for (std::size_t i = 0; i < count; ++i) links_[i] = {(i + count - 1) % count, (i + 1) % count};
    for (std::size_t i = 0; i < count; ++i) {
      if (!is_convex(i)) non_convex_.push_back(i);
    }
    for (std::size_t i = 0; i < count; ++i) queue_.insert(links_[i].priority = priority(i));
  }

  std::vector<CornerIndices> clip_all() {
    std::vector<CornerIndices> triangles;
    while (queue_.size() > 2) {
      const std::size_t tip = std::get<std::size_t>(*queue_.begin());
      const std::size_t before = links_[tip].before;
      const std::size_t after = links_[tip].after;
      if (is_convex(tip)) triangles.push_back({before, tip, after});
      queue_.erase(links_[tip].priority);
      links_[before].after = after;
      links_[after].before = before;
      std::erase_if(non_convex_, [&](std::size_t corner) {
        return corner == tip || ((corner == before || corner == after) && is_convex(corner));
      });
      for (const std::size_t neighbour : {before, after}) {
        queue_.erase(links_[neighbour].priority);
        queue_.insert(links_[neighbour].priority = priority(neighbour));
      }
    }
    return triangles;
  }

 private:
  // A kBlocked corner is convex, but its triangle contains another corner. An earlier kind is
  // clipped before a later one. A simple polygon always has an ear, so the others are fallbacks.
  enum class CornerKind { kEar, kCollinear, kBlocked, kReflex };
  // A corner's kind, the squared length of its diagonal, and its index. The least is clipped first.
  using Priority = std::tuple<CornerKind, double, std::size_t>;

  struct Link {
    std::size_t before = 0;
    std::size_t after = 0;
    Priority priority{};
  };

  double turn(Vec3 a, Vec3 b, Vec3 c) const { return dot(cross(b - a, c - a), normal_); }

  double turn_at(std::size_t tip) const {
    return turn(corners_[links_[tip].before], corners_[tip], corners_[links_[tip].after]);
  }

  bool is_convex(std::size_t tip) const { return turn_at(tip) > 0; }

  Priority priority(std::size_t tip) const {
    const Vec3 a = corners_[links_[tip].before];
    const Vec3 b = corners_[tip];
    const Vec3 c = corners_[links_[tip].after];
    // A repeated corner, as in an outline that is cut open to reach a hole, does not block an ear.
    const auto is_in_triangle = [&](std::size_t corner) {
      const Vec3 p = corners_[corner];
      return turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && p != a && p != b &&
             p != c;
    };
    CornerKind kind = turn_at(tip) == 0 ? CornerKind::kCollinear : CornerKind::kReflex;
    if (is_convex(tip)) {
      kind = std::ranges::any_of(non_convex_, is_in_triangle) ? CornerKind::kBlocked
                                                              : CornerKind::kEar;
    }
    // A corner whose triangle has two equal points is removed first, and yields no triangle.
    if (a == b || b == c || a == c) return {CornerKind::kEar, 0, tip};
    return {kind, dot(c - a, c - a), tip};
  }

  std::span<const Vec3> corners_;
  Vec3 normal_;
  std::vector<Link> links_;
  // These corners are reflex or collinear. Only they can block an ear.
  std::vector<std::size_t> non_convex_;
  std::set<Priority> queue_;
};

}  // namespace

Vec3 area_vector(std::span<const Vec3> corners) {
  Vec3 sum;
  for (std::size_t i = 2; i < corners.size(); ++i) {
    sum = sum + cross(corners[i - 1] - corners[0], corners[i] - corners[0]);
  }
  return sum;
}

double flatness_tolerance(std::span<const Vec3> points) {
  double size = 0;
  for (const Vec3& point : points) size = std::max(size, max_abs(point - points[0]));
  // The first term scales with the points' extent. The second, some tens of units in the last
  // place, covers the rounding of coordinates that are far from the origin.
  return size * 1e-11 + max_abs(points[0]) * 4e-15;
}

bool is_flat_convex_quad(std::span<const Vec3> corners) {
  if (corners.size() != 4) return false;
  const Vec3 normal = area_vector(corners);
  for (std::size_t i = 0; i < 4; ++i) {
    const Vec3 tip = corners[(i + 1) % 4];
    if (dot(cross(tip - corners[i], corners[(i + 2) % 4] - tip), normal) <= 0) return false;
  }
  return std::abs(dot(corners[1] - corners[0], unit(normal))) <= flatness_tolerance(corners);
}

std::vector<CornerIndices> triangulate(std::span<const Vec3> corners) {
  return EarClipper(corners).clip_all();
}

}  // namespace mpitrace
