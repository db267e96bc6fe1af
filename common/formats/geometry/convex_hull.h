#pragma once

#include <span>
#include <vector>

#include "common/math/vec3.h"

namespace mpitrace {

// The faces of the smallest convex solid that holds the points, each with its area vector pointing
// outward. There are none if the points lie in one plane. It tries every three points, so it is
// for a few hundred at most.
std::vector<std::vector<Vec3>> convex_hull(std::span<const Vec3> points);

}  // namespace mpitrace
