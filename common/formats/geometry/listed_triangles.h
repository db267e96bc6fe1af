#pragma once

#include <fmt/format.h>

#include "common/base/error.h"
#include "common/formats/geometry/polygon_mesh.h"
#include "common/formats/geometry/polygons.h"
#include "common/formats/limits.h"

namespace mpitrace {

// One triangle of a PolygonList.
struct ListedTriangle {
  const PolygonList::Run& run;
  std::size_t polygon;
  // These index the list's corners.
  CornerIndices corners;
  Vec3 area_vector;
};

// Calls visit(ListedTriangle) for each triangle that has an area. Throws InputError.
void for_each_triangle(const PolygonList& list, std::span<const Vec3> points, const auto& visit) {
  std::vector<Vec3> ring;
  auto run = list.runs.begin();
  std::size_t first = 0;
  for (std::size_t polygon = 0; polygon < list.sizes.size(); first += list.sizes[polygon++]) {
    while (run + 1 != list.runs.end() && run[1].first <= polygon) ++run;
    const std::size_t size = list.sizes[polygon];
    if (size > ring.size()) ring.resize(size);
    for (std::size_t i = 0; i < size; ++i) {
      constexpr std::size_t kCornersAhead = 24;
      if (const std::size_t ahead = first + i + kCornersAhead;
          ahead < list.points.size() && list.points[ahead] < points.size())
        __builtin_prefetch(&points[list.points[ahead]]);
      if (list.points[first + i] >= points.size())
        throw InputError("a face names a vertex that is not there");
      ring[i] = points[list.points[first + i]];
      if (!(dot(ring[i], ring[i]) <= kMaxMagnitude * kMaxMagnitude) && size >= 3)
        throw InputError(
            fmt::format("a vertex is no number, or beyond the limit of {:g}", kMaxMagnitude));
    }
    const auto area_of = [&](const CornerIndices& at) {
      return Triangle{{ring[at[0]], ring[at[1]], ring[at[2]]}}.area_vector();
    };
    // Modelling programs split a quad from its first corner, unless that would fold it.
    static constexpr std::array<CornerIndices, 2> kFan = {{{0, 1, 2}, {0, 2, 3}}};
    const bool is_fan = size <= 3 || (size == 4 && dot(area_of(kFan[0]), area_of(kFan[1])) > 0);
    const std::vector ears = is_fan ? std::vector<CornerIndices>() : triangulate({&ring[0], size});
    for (const CornerIndices& at :
         is_fan ? std::span(kFan.data(), size < 3 ? 0 : size - 2) : std::span(ears)) {
      if (const Vec3 area = area_of(at); area != Vec3{})
        visit(ListedTriangle{*run, polygon, {first + at[0], first + at[1], first + at[2]}, area});
    }
  }
}

}  // namespace mpitrace
