#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/formats/geometry/smoothing.h"
#include "common/scene/scene.h"

namespace mpitrace {

// A model's triangles, wound as in its file, before its normals are chosen.
struct TriangleMesh {
  // The block has at least one triangle, and no normals.
  ShapeBlock block;
  NormalSet own_normals;
  SmoothingGroups smoothing_groups;
  Box box;
  // This has an element for each material.
  std::vector<bool> single_sided;
  // This many of the file's polygons gave no triangle.
  std::size_t faces_without_area = 0;
};

// Edges that bend by less than this many degrees are shaded smoothly. Without an angle, the file's
// normals and smoothing groups are used where it has any.
using CreaseAngle = std::optional<double>;

struct ShadedMesh {
  Mesh mesh;
  // Each of the mesh's normal sets is for the angle with this index.
  std::vector<std::size_t> angles;
};

// Makes a normal set for each of the distinct angles. Two-sided triangles are rewound to agree
// with their normals, so the sets share one mesh unless they disagree on that.
std::vector<ShadedMesh> shaded_meshes(TriangleMesh triangles, std::span<const CreaseAngle> angles,
                                      int threads);

}  // namespace mpitrace
