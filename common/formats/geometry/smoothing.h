#pragma once

#include <span>
#include <vector>

#include "common/formats/geometry/facets.h"

namespace mpitrace {

// Returns angle-weighted vertex normals (Thürmer and Wüthrich), which do not depend on how a
// polygon was triangulated. Each corner averages the triangles that share it and whose normals are
// within `crease_degrees` of its own triangle's. Corners are welded if they are within about a
// millionth of the mesh's size.
std::vector<Facet::Values> smooth_normals(std::span<const Facet::Values> triangles,
                                          double crease_degrees);

}  // namespace mpitrace
