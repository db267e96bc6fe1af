#pragma once

#include "common/formats/geometry/normal_set.h"

namespace mpitrace {

// A face of no smoothing group is smoothed by the crease angle, and one of kFlatGroup not at all.
inline constexpr std::uint32_t kNoSmoothingGroup = UINT32_MAX;
inline constexpr std::uint32_t kFlatGroup = 0;

// OBJ's smoothing groups. Faces of one group are smoothed where they share a vertex of the file,
// at any angle.
struct SmoothingGroups {
  // This has an element for each face, or is empty if the model has no groups.
  UninitializedVector<std::uint32_t> of_faces;
  // This gives the copies of one vertex, which differ in their other attributes, the same number.
  UninitializedVector<std::uint32_t> of_points;
};

// Gives the triangles that have no normals in `set`, or all if it is empty, angle-weighted vertex
// normals (Thürmer and Wüthrich), which do not depend on how a polygon was triangulated. Each
// corner averages those of them that share it and whose normals are within `crease_degrees` of its
// own triangle's. Corners are welded if they are within about a millionth of the mesh's size.
// Smoothing groups, if there are any, replace both rules.
void smooth_normals(const IndexedTriangles& triangles, double crease_degrees,
                    SmoothingGroups groups, int threads, NormalSet& set);

}  // namespace mpitrace
