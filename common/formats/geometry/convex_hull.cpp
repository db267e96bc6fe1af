#include "common/formats/geometry/convex_hull.h"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "common/formats/geometry/polygons.h"

namespace mpitrace {
namespace {

// A supporting plane of the points.
struct Support {
  Vec3 outward;
  // These are the indices of the points in the plane.
  std::vector<std::size_t> touching;
};

// Returns the plane through a, b and c, unless they are collinear or points lie on both sides.
std::optional<Support> support_through(Vec3 a, Vec3 b, Vec3 c, std::span<const Vec3> points,
                                       double tolerance) {
  const Vec3 area = cross(b - a, c - a);
  if (length(area) <= tolerance * (length(b - a) + length(c - a))) return std::nullopt;
  const Vec3 normal = area / length(area);
  bool above = false;
  bool below = false;
  for (const Vec3& point : points) {
    above |= dot(point - a, normal) > tolerance;
    below |= dot(point - a, normal) < -tolerance;
    if (above && below) return std::nullopt;
  }
  Support support{above ? -normal : normal, {}};
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (std::abs(dot(points[i] - a, normal)) <= tolerance) support.touching.push_back(i);
  }
  return support;
}

// Returns the 2D convex hull of the points in the plane, by Andrew's monotone chain algorithm.
std::vector<Vec3> outline(const Support& support, std::span<const Vec3> points, double tolerance) {
  std::vector<Vec3> sorted;
  for (const std::size_t i : support.touching) sorted.push_back(points[i]);
  // The direction is arbitrary and far from any axis, so that distinct points do not tie in the
  // sort.
  const Vec3 sweep{0.7310585786, 0.4142135624, 0.5436563657};
  std::ranges::sort(sorted, {}, [&](Vec3 point) { return dot(point - points[0], sweep); });

  std::vector<Vec3> ring;
  for (int half = 0; half < 2; ++half) {
    const std::size_t kept = ring.size();
    for (const Vec3& point : sorted) {
      while (ring.size() >= kept + 2) {
        const Vec3 from = ring[ring.size() - 2];
        const double turn = dot(cross(ring.back() - from, point - from), support.outward);
        if (turn > tolerance * length(point - from)) break;
        ring.pop_back();
      }
      ring.push_back(point);
    }
    ring.pop_back();
    std::ranges::reverse(sorted);
  }
  return ring;
}

}  // namespace

std::vector<std::vector<Vec3>> convex_hull(std::span<const Vec3> points) {
  const double tolerance = flatness_tolerance(points);
  std::set<std::vector<std::size_t>> seen;
  std::vector<std::vector<Vec3>> faces;
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      for (std::size_t k = 0; k < j; ++k) {
        const auto support = support_through(points[i], points[j], points[k], points, tolerance);
        if (!support || !seen.insert(support->touching).second) continue;
        if (support->touching.size() == points.size()) return {};
        std::vector<Vec3> face = outline(*support, points, tolerance);
        if (face.size() >= 3) faces.push_back(std::move(face));
      }
    }
  }
  return faces;
}

}  // namespace mpitrace
