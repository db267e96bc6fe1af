#pragma once

#include <span>
#include <vector>

#include "common/formats/geometry/facets.h"

namespace mpitrace {

// For the corners of each triangle, the mean normal of the triangles that meet there and face less
// than `crease_degrees` away from it. Each counts by its angle, so it does not matter how a
// polygon was cut up. Corners a millionth of the whole apart are taken to meet.
std::vector<Facet::Values> smooth_normals(std::span<const Facet::Values> triangles,
                                          double crease_degrees);

}  // namespace mpitrace
