#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "common/math/vec3.h"

namespace mpitrace {

using CornerIndices = std::array<std::size_t, 3>;

// Returns the polygon's normal, with a length of twice its area.
Vec3 area_vector(std::span<const Vec3> corners);

// Returns how far rounding may have moved any of the points off their common plane.
double flatness_tolerance(std::span<const Vec3> points);

bool is_flat_convex_quad(std::span<const Vec3> corners);

// Splits a convex or concave polygon into triangles of the same winding. Short diagonals are cut
// first, which keeps the triangles' bounding boxes small. A self-intersecting polygon is covered
// only roughly.
std::vector<CornerIndices> triangulate(std::span<const Vec3> corners);

}  // namespace mpitrace
