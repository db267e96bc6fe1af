#include "common/formats/geometry/smoothing.h"

#include <algorithm>
#include <cmath>

#include "common/math/box.h"
#include "common/math/elementary.h"

namespace mpitrace {
namespace {

// Where more triangles meet, as at a cone's tip, an even sample of them stands for all.
constexpr std::size_t kMaxNeighbours = 64;

struct Corner {
  std::array<std::int32_t, 3> cell;
  // Three times the triangle's, and 0, 1 or 2.
  std::uint32_t number;

  auto operator<=>(const Corner&) const = default;
};

struct Wedge {
  Vec3 normal;
  // Rounded, so that no library's last digit shows.
  float angle = 0;
};

std::vector<Corner> corners_by_place(std::span<const Facet::Values> triangles) {
  const Vec3 origin = triangles[0][0];
  double reach = 0;
  for (const Facet::Values& triangle : triangles) {
    for (const Vec3& point : triangle) reach = std::max(reach, max_abs(point - origin));
  }
  // No simple share of the whole, so that no number that people type lies on a cell's edge.
  const double cells_per_unit = reach > 0 ? 1'234'567.891 / reach : 0;
  std::vector<Corner> corners(3 * triangles.size());
  for (std::uint32_t number = 0; number < corners.size(); ++number) {
    const Vec3 place = (triangles[number / 3][number % 3] - origin) * cells_per_unit;
    corners[number].number = number;
    for (int axis = 0; axis < 3; ++axis)
      corners[number].cell[axis] = static_cast<std::int32_t>(std::lround(place[axis]));
  }
  std::ranges::sort(corners);
  return corners;
}

Wedge wedge_at(const Facet::Values& triangle, std::uint32_t tip) {
  const Vec3 next = triangle[(tip + 1) % 3] - triangle[tip];
  const Vec3 last = triangle[(tip + 2) % 3] - triangle[tip];
  const Vec3 area = cross(next, last);
  if (length(area) == 0) return {};
  return {area / length(area), static_cast<float>(portable::atan2(length(area), dot(next, last)))};
}

}  // namespace

std::vector<Facet::Values> smooth_normals(std::span<const Facet::Values> triangles,
                                          double crease_degrees) {
  if (triangles.empty()) return {};
  // An edge of just that angle stays sharp, however its corners were rounded.
  const double least_cosine = portable::cos(radians(crease_degrees)) + 1e-6;
  const std::vector<Corner> corners = corners_by_place(triangles);
  std::vector<Facet::Values> normals(triangles.size());
  std::vector<Wedge> wedges;
  for (std::size_t first = 0; first < corners.size(); first += wedges.size()) {
    wedges.clear();
    for (std::size_t i = first; i < corners.size() && corners[i].cell == corners[first].cell; ++i)
      wedges.push_back(wedge_at(triangles[corners[i].number / 3], corners[i].number % 3));
    const std::size_t stride = (wedges.size() - 1) / kMaxNeighbours + 1;
    for (std::size_t own = 0; own < wedges.size(); ++own) {
      Vec3 sum;
      for (std::size_t other = own % stride; other < wedges.size(); other += stride) {
        if (other == own || dot(wedges[own].normal, wedges[other].normal) > least_cosine)
          sum = sum + wedges[other].normal * wedges[other].angle;
      }
      const std::uint32_t number = corners[first + own].number;
      normals[number / 3][number % 3] = length(sum) > 0 ? sum / length(sum) : sum;
    }
  }
  return normals;
}

}  // namespace mpitrace
