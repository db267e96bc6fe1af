#include "common/formats/geometry/facets.h"

#include <algorithm>
#include <cmath>

#include "common/base/parallel_for.h"

namespace mpitrace {
namespace {

void add_faces(const ShapeBlock& block, Shapes& shapes) {
  const IndexedTriangles& indexed = block.indexed;
  const auto vertex = [&](std::uint32_t at) {
    return Vertex{indexed.points[at],
                  indexed.colours.empty() ? Vertex().colour : indexed.colours[at],
                  indexed.uvs.empty() ? Uv() : indexed.uvs[at]};
  };
  for (std::size_t i = 0; i < indexed.faces.size(); ++i) {
    const auto& [at, id, appearance] = indexed.faces[i];
    shapes.add({vertex(at[0]), vertex(at[1]), vertex(at[2])},
               indexed.normal_sets[0].empty() ? CornerNormals() : indexed.normal_sets[0][i],
               block.palette[appearance]);
  }
}

}  // namespace

bool add_facet(const Facet& facet, Appearance appearance, Shapes& shapes) {
  if (Triangle{facet.corners}.area_vector() == Vec3{}) return false;
  const bool has_one_colour = facet.colours && (*facet.colours)[0] == (*facet.colours)[1] &&
                              (*facet.colours)[1] == (*facet.colours)[2];
  if (has_one_colour) appearance.colour = appearance.colour * to_rgb(max((*facet.colours)[0], {}));
  std::array<Vertex, 3> corners;
  CornerNormals normals;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    corners[i].point = facet.corners[i];
    if (facet.normals) normals[i] = PackedNormal::of((*facet.normals)[i]);
    if (facet.colours && !has_one_colour) corners[i].colour = to_rgb((*facet.colours)[i]);
  }
  shapes.add(corners, normals, appearance);
  return true;
}

void add_instance_copy(Mesh mesh, const Instance& instance, int threads, Shapes& shapes) {
  constexpr std::size_t kGrain = 1U << 15U;
  const Affine for_normals = map_for_normals(instance.map);
  const auto& [x, y, z, origin] = instance.map;
  const bool turns =
      !(x.x > 0 && Affine{x, y, z, {}} == Affine{{x.x, 0, 0}, {0, x.x, 0}, {0, 0, x.x}, {}});
  // A mirroring transform reverses the winding, so two corners are swapped to restore it.
  const int second = instance.map.determinant() < 0 ? 2 : 1;
  for (ShapeBlock& block : mesh.blocks) {
    IndexedTriangles& indexed = block.indexed;
    std::swap(indexed.normal_sets[0], indexed.normal_sets[instance.normal_set]);
    indexed.normal_sets.resize(1);
    parallel_for(threads, indexed.points.size(), kGrain,
                 [&](std::size_t i) { indexed.points[i] = instance.map.point(indexed.points[i]); });
    parallel_for(threads, turns ? indexed.faces.size() : 0, kGrain, [&](std::size_t i) {
      std::swap(indexed.faces[i].vertices[1], indexed.faces[i].vertices[second]);
      if (indexed.normal_sets[0].empty()) return;
      CornerNormals& normals = indexed.normal_sets[0][i];
      std::swap(normals[1], normals[second]);
      for (PackedNormal& normal : normals)
        normal = PackedNormal::of(for_normals.vector(normal.direction()));
    });
    parallel_for(threads, turns ? indexed.extras.size() : 0, kGrain, [&](std::size_t i) {
      PackedTangent& tangent = indexed.extras[i].tangent;
      tangent = PackedTangent::of(instance.map.vector(tangent.direction()),
                                  tangent.is_left_handed() != (second == 2));
    });
    for (Appearance& each : block.palette)
      each = {each.colour * instance.colour, each.material + instance.first_material};
    // A block of its own would take more memory than a few triangles do.
    constexpr std::size_t kFewFaces = 256;
    if (indexed.faces.size() < kFewFaces && indexed.extras.empty()) {
      add_faces(block, shapes);
    } else {
      shapes.append(std::move(block));
    }
  }
}

}  // namespace mpitrace
