#include "common/formats/geometry/facets.h"

#include <algorithm>
#include <cmath>

namespace mpitrace {
namespace {

// Returns the affine map that takes each corner to its value, and is constant along the normal.
Affine interpolation_map(const Triangle& triangle, const Facet::Values& values) {
  const auto& [a, b, c] = triangle.corners;
  const Vec3 across = unit(triangle.area_vector()) * length(b - a);
  return Affine{values[1] - values[0], values[2] - values[0], {}, values[0]} *
         inverse({b - a, c - a, across, a});
}

}  // namespace

Facet sanitized_facet(Facet facet) {
  const auto is_finite = [](Vec3 value) { return std::isfinite(length(value)); };
  for (auto* values : {&facet.normals, &facet.colours, &facet.uvs}) {
    if (*values && !std::ranges::all_of(**values, is_finite)) values->reset();
  }
  const Vec3 area = Triangle{facet.corners}.area_vector();
  if (!facet.normals || area == Vec3{}) return facet;

  Facet::Values& normals = *facet.normals;
  Vec3 face = unit(area);
  if (dot(normals[0] + normals[1] + normals[2], face) < 0) {
    face = -face;
    std::swap(facet.corners[1], facet.corners[2]);
    for (auto* values : {&facet.normals, &facet.colours, &facet.uvs}) {
      if (*values) std::swap((**values)[1], (**values)[2]);
    }
  }
  // A normal that points into the surface would give it a black spot.
  for (Vec3& normal : normals) normal = dot(normal, face) > 0 ? unit(normal) : face;
  constexpr double kParallel = 1 - 1e-6;
  if (std::ranges::all_of(normals, [&](Vec3 normal) { return dot(normal, face) > kParallel; }))
    facet.normals.reset();
  return facet;
}

bool add_facet(const Facet& facet, Appearance appearance, Shapes& shapes) {
  const Triangle triangle{facet.corners};
  if (triangle.area_vector() == Vec3{}) return false;
  const ShapeId id = shapes.appearances.size();
  if (facet.uvs) shapes.uv_maps.push_back({interpolation_map(triangle, *facet.uvs), id});
  if (facet.colours) {
    const Facet::Values& colours = *facet.colours;
    if (colours[0] == colours[1] && colours[1] == colours[2]) {
      appearance.colour = appearance.colour * to_rgb(max(colours[0], {}));
    } else {
      shapes.vertex_colours.push_back({interpolation_map(triangle, colours), id});
    }
  }
  if (facet.normals) {
    shapes.add(SmoothTriangle{triangle, *facet.normals}, appearance);
  } else {
    shapes.add(triangle, appearance);
  }
  return true;
}

void add_instance_copy(const Mesh& mesh, const Instance& instance, Shapes& shapes) {
  const ShapeId first = shapes.appearances.size();
  const Affine to_object = inverse(instance.map);
  const Affine for_normals = map_for_normals(instance.map);
  // A mirroring transform reverses the winding, so two corners are swapped to restore it.
  const int second = instance.map.determinant() < 0 ? 2 : 1;
  const auto transformed = [&](Triangle triangle) {
    for (Vec3& corner : triangle.corners) corner = instance.map.point(corner);
    std::swap(triangle.corners[1], triangle.corners[second]);
    triangle.id += first;
    return triangle;
  };
  for (const Triangle& triangle : mesh.all<Triangle>())
    shapes.all<Triangle>().push_back(transformed(triangle));
  for (const SmoothTriangle& triangle : mesh.all<SmoothTriangle>()) {
    const auto normal = [&](int corner) {
      return unit(for_normals.vector(triangle.normals[corner]));
    };
    shapes.all<SmoothTriangle>().push_back(
        {transformed(triangle), {normal(0), normal(second), normal(3 - second)}});
  }
  for (const auto& [colour, material] : mesh.appearances)
    shapes.appearances.push_back({colour * instance.colour, material + instance.first_material});
  for (const auto& [map, id] : mesh.uv_maps)
    shapes.uv_maps.push_back({map * to_object, first + id});
  for (const auto& [map, id] : mesh.vertex_colours)
    shapes.vertex_colours.push_back({map * to_object, first + id});
}

}  // namespace mpitrace
