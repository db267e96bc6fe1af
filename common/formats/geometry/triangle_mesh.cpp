#include "common/formats/geometry/triangle_mesh.h"

#include <map>

#include "common/formats/geometry/parallel_arrays.h"
#include "common/formats/geometry/smoothing.h"

namespace mpitrace {
namespace {

// Faces without normals are smoothed with this crease angle, in degrees, unless one is given.
constexpr double kDefaultCreaseDegrees = 50;

// The winding decides which side of a single-sided triangle is seen, so its normals must yield.
void keep_single_sides(const TriangleMesh& triangles, int threads, NormalSet& set) {
  if (std::ranges::count(triangles.single_sided, true) == 0) return;
  const ShapeBlock& block = triangles.block;
  parallel_for(threads, set.facings.size(), kMeshGrain, [&](std::size_t i) {
    if (set.facings[i] != Facing::kBack ||
        !triangles.single_sided[block.palette[block.indexed.faces[i].appearance].material])
      return;
    set.facings[i] = Facing::kFront;
    for (PackedNormal& normal : set.normals[i]) normal = PackedNormal::of(-normal.direction());
  });
}

// Returns the angle's normals. They are empty if all are flat, and so are their facings if all are
// to the front.
NormalSet normals_for(TriangleMesh& triangles, CreaseAngle angle, int threads) {
  if (angle == 0) return {};
  NormalSet set = angle ? NormalSet{} : std::move(triangles.own_normals);
  smooth_normals(triangles.block.indexed, angle.value_or(kDefaultCreaseDegrees),
                 angle ? SmoothingGroups{} : std::move(triangles.smoothing_groups), threads, set);
  keep_single_sides(triangles, threads, set);
  const std::size_t count = set.normals.size();
  if (!parallel_any(threads, count, [&](std::size_t i) { return set.normals[i][0].bits != 0; }))
    discard(set.normals);
  if (!parallel_any(threads, count, [&](std::size_t i) { return set.facings[i] == Facing::kBack; }))
    discard(set.facings);
  return set;
}

void rewind_faces(const UninitializedVector<Facing>& facings, int threads,
                  IndexedTriangles& indexed) {
  parallel_for(threads, facings.size(), kMeshGrain, [&](std::size_t i) {
    if (facings[i] != Facing::kBack) return;
    std::swap(indexed.faces[i].vertices[1], indexed.faces[i].vertices[2]);
    for (auto& normals : indexed.normal_sets) {
      if (!normals.empty()) std::swap(normals[i][1], normals[i][2]);
    }
  });
}

}  // namespace

std::vector<ShadedMesh> shaded_meshes(TriangleMesh triangles, std::span<const CreaseAngle> angles,
                                      int threads) {
  if (std::ranges::count(angles, CreaseAngle()) == 0) discard(triangles.own_normals);
  std::vector<ShadedMesh> meshes;
  std::vector<UninitializedVector<CornerNormals>> normals;
  std::map<UninitializedVector<Facing>, std::size_t> mesh_by_facings;
  for (std::size_t i = 0; i < angles.size(); ++i) {
    NormalSet set = normals_for(triangles, angles[i], threads);
    const auto [found, is_new] = mesh_by_facings.try_emplace(std::move(set.facings), meshes.size());
    if (is_new) meshes.emplace_back();
    meshes[found->second].angles.push_back(i);
    normals.push_back(std::move(set.normals));
  }
  std::size_t left = meshes.size();
  for (const auto& [facings, index] : mesh_by_facings) {
    Mesh& mesh = meshes[index].mesh;
    mesh.append(--left == 0 ? std::exchange(triangles.block, {}) : ShapeBlock(triangles.block));
    mesh.box = triangles.box;
    mesh.materials = triangles.single_sided.size();
    IndexedTriangles& indexed = mesh.blocks[0].indexed;
    indexed.normal_sets.clear();
    for (const std::size_t angle : meshes[index].angles)
      indexed.normal_sets.push_back(std::move(normals[angle]));
    rewind_faces(facings, threads, indexed);
  }
  return meshes;
}

}  // namespace mpitrace
