#include "common/formats/geometry/smoothing.h"

#include <algorithm>
#include <cmath>

#include "common/math/box.h"
#include "common/math/elementary.h"

namespace mpitrace {
namespace {

// If more triangles than this share a vertex, as at a cone's tip, an evenly spaced subset is
// averaged.
constexpr std::size_t kMaxNeighbours = 64;

struct Corner {
  std::array<std::int32_t, 3> cell;
  // This is three times the triangle's index, plus 0, 1 or 2.
  std::uint32_t index;

  auto operator<=>(const Corner&) const = default;
};

// A triangle's unit normal, and its angle at one corner.
struct Wedge {
  Vec3 normal;
  // The angle is rounded to a float, so that a maths library's last digit cannot affect it.
  float angle = 0;
};

// Returns all corners, snapped to a fine grid and sorted, so that coincident corners are adjacent.
std::vector<Corner> corners_by_cell(std::span<const Facet::Values> triangles) {
  const Vec3 origin = triangles[0][0];
  double extent = 0;
  for (const Facet::Values& triangle : triangles) {
    for (const Vec3& point : triangle) extent = std::max(extent, max_abs(point - origin));
  }
  // The scale is not a round number, so that no coordinate that people write lies on a cell's edge.
  const double cells_per_unit = extent > 0 ? 1'234'567.891 / extent : 0;
  std::vector<Corner> corners(3 * triangles.size());
  for (std::uint32_t index = 0; index < corners.size(); ++index) {
    const Vec3 position = (triangles[index / 3][index % 3] - origin) * cells_per_unit;
    corners[index].index = index;
    for (int axis = 0; axis < 3; ++axis)
      corners[index].cell[axis] = static_cast<std::int32_t>(std::lround(position[axis]));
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
  // An edge of exactly the crease angle stays sharp, however its corners were rounded.
  const double min_cosine = portable::cos(radians(crease_degrees)) + 1e-6;
  const std::vector<Corner> corners = corners_by_cell(triangles);
  std::vector<Facet::Values> normals(triangles.size());
  std::vector<Wedge> wedges;
  for (std::size_t first = 0; first < corners.size(); first += wedges.size()) {
    wedges.clear();
    for (std::size_t i = first; i < corners.size() && corners[i].cell == corners[first].cell; ++i)
      wedges.push_back(wedge_at(triangles[corners[i].index / 3], corners[i].index % 3));
    const std::size_t stride = (wedges.size() - 1) / kMaxNeighbours + 1;
    for (std::size_t own = 0; own < wedges.size(); ++own) {
      Vec3 sum;
      for (std::size_t other = own % stride; other < wedges.size(); other += stride) {
        if (other == own || dot(wedges[own].normal, wedges[other].normal) > min_cosine)
          sum = sum + wedges[other].normal * wedges[other].angle;
      }
      const std::uint32_t index = corners[first + own].index;
      normals[index / 3][index % 3] = length(sum) > 0 ? sum / length(sum) : sum;
    }
  }
  return normals;
}

}  // namespace mpitrace
