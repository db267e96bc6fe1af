#pragma once

#include "common/formats/geometry/normal_set.h"

namespace mpitrace {

// Gives the triangles that have no normals in `set`, or all if it is empty, angle-weighted vertex
// normals (Thürmer and Wüthrich), which do not depend on how a polygon was triangulated. Each
// corner averages those of them that share it and whose normals are within `crease_degrees` of its
// own triangle's. Corners are welded if they are within about a millionth of the mesh's size.
void smooth_normals(const IndexedTriangles& triangles, double crease_degrees, int threads,
                    NormalSet& set);

}  // namespace mpitrace
