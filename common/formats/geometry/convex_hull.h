#pragma once

#include <span>
#include <vector>

#include "common/math/vec3.h"

namespace mpitrace {

// Returns the faces of the points' convex hull, each with its area vector pointing outward, or no
// faces if the points are coplanar. It tries every triple of points by brute force, so it suits a
// few hundred points at most.
std::vector<std::vector<Vec3>> convex_hull(std::span<const Vec3> points);

}  // namespace mpitrace
