#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "common/math/vec3.h"

namespace mpitrace {

using CornerNumbers = std::array<std::size_t, 3>;

// Perpendicular to the polygon, and twice its area long.
Vec3 area_vector(std::span<const Vec3> corners);

// How far rounding may have moved any of the points off a plane that they share.
double flatness_tolerance(std::span<const Vec3> points);

bool is_flat_convex_quad(std::span<const Vec3> corners);

// Covers a polygon, concave or not, with triangles that turn the same way. Short cuts come first,
// which keeps the triangles' boxes small. One that crosses itself is covered only roughly.
std::vector<CornerNumbers> triangulate(std::span<const Vec3> corners);

}  // namespace mpitrace
