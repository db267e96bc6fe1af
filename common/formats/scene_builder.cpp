#include "common/formats/scene_builder.h"

#include "common/formats/geometry/convex_hull.h"
#include "common/formats/geometry/polygons.h"
#include "common/formats/limits.h"

namespace mpitrace {
namespace {

// Returns whether the determinant is zero, to within rounding error.
bool is_singular(const Affine& map) {
  constexpr double kRounding = 1e-14;
  return !(std::abs(map.determinant()) > kRounding * length(map.x) * length(map.y) * length(map.z));
}

// Returns whether the transform maps spheres to spheres.
bool is_similarity(const Affine& map) {
  constexpr double kRounding = 1e-12;
  const double square = dot(map.x, map.x);
  return max_abs({dot(map.x, map.y), dot(map.y, map.z), dot(map.z, map.x)}) <= kRounding * square &&
         max_abs({dot(map.y, map.y) - square, dot(map.z, map.z) - square, 0}) <= kRounding * square;
}

// Returns whether a cone with this transform has a circular base, and an axis at right angles to
// it.
bool is_right_circular(const Affine& map) {
  return is_similarity({map.x, map.y, unit(map.z) * length(map.x), {}});
}

}  // namespace

void SceneBuilder::add_camera(const Camera& camera, SourceSpan place) {
  scene.cameras.push_back(camera);
  source_map.cameras.push_back(places_.keep(place));
}

void SceneBuilder::add_light(const Light& light, SourceSpan place) {
  scene.lights.push_back(light);
  source_map.lights.push_back(places_.keep(place));
}

std::uint32_t SceneBuilder::add_material(const Material& material) {
  if (scene.materials.empty() || scene.materials.back() != material) {
    scene.materials.push_back(material);
  }
  return static_cast<std::uint32_t>(scene.materials.size() - 1);
}

void SceneBuilder::note_shapes(SourceSpan place) {
  if (keep_shape_places_) source_map.shapes.resize(scene.count(), places_.line_of(place));
  if (scene.count() > kMaxShapes) throw LimitError(place, "the number of shapes", kMaxShapes);
}

void SceneBuilder::skip_empty(const ShapeStyle& style) {
  diagnostics_.warn(style.place, "a shape with a size of 0 is skipped");
}

void SceneBuilder::add_sphere(Vec3 centre, double radius, const ShapeStyle& style) {
  if (radius == 0) return skip_empty(style);
  add(Sphere{centre, radius}, style);
}

void SceneBuilder::add_ellipsoid(const Affine& to_world, const ShapeStyle& style) {
  if (is_singular(to_world)) return skip_empty(style);
  if (is_similarity(to_world)) return add_sphere(to_world.origin, length(to_world.x), style);
  add(Ellipsoid{to_world}, style);
}

void SceneBuilder::add_plane(Vec3 point, Vec3 unit_normal, const ShapeStyle& style) {
  add(Plane{point, unit_normal}, style);
}

void SceneBuilder::add_disc(Vec3 centre, Vec3 unit_normal, double radius, const ShapeStyle& style,
                            double hole_radius) {
  if (radius <= hole_radius) return skip_empty(style);
  add(Disc{centre, unit_normal, radius, hole_radius}, style);
}

void SceneBuilder::add_infinite_cylinder(Vec3 point, Vec3 unit_axis, double radius,
                                         const ShapeStyle& style) {
  if (radius == 0) return skip_empty(style);
  add(InfiniteCylinder{point, unit_axis, radius}, style);
}

bool SceneBuilder::add_facet(const Facet& facet, const ShapeStyle& style) {
  const Triangle triangle{facet.corners};
  if (triangle.area_vector() == Vec3{}) return false;
  if (facet.normals || facet.colours) {
    mpitrace::add_facet(facet, style.appearance, scene);
  } else {
    scene.add(triangle, style.appearance);
  }
  note_shapes(style.place);
  return true;
}

void SceneBuilder::add_block(ShapeBlock block, SourceSpan place) {
  if (block.ids > 0) scene.append(std::move(block));
  note_shapes(place);
}

void SceneBuilder::add_mesh(Mesh mesh, const std::vector<InstanceDeclaration>& instances,
                            int threads) {
  if (instances.empty()) return;
  const std::size_t extra = mesh.count() * (instances.size() - 1);
  if (mesh.particles || extra > spare_triangles_) {
    for (const InstanceDeclaration& declared : instances)
      scene.instances.emplace_back(declared.instance).mesh = scene.meshes.size();
    scene.meshes.push_back(std::move(mesh));
    return;
  }
  spare_triangles_ -= extra;
  const auto add_copy = [&](Mesh copy, const InstanceDeclaration& declared) {
    const ShapeId first = scene.count();
    add_instance_copy(std::move(copy), declared.instance, threads, scene);
    make_object_from(first);
    note_shapes(declared.place);
  };
  for (std::size_t i = 0; i + 1 < instances.size(); ++i) add_copy(mesh, instances[i]);
  add_copy(std::move(mesh), instances.back());
}

void SceneBuilder::make_object_from(ShapeId first) {
  std::vector<IdRange>& objects = scene.compound_objects;
  while (!objects.empty() && objects.back().first >= first) objects.pop_back();
  if (scene.count() > first + 1) objects.push_back({first, scene.count()});
}

void SceneBuilder::add_cylinder(const Cylinder& cylinder, const ShapeStyle& style) {
  if (cylinder.radius * cylinder.radius * max_abs(cylinder.axis) == 0) return skip_empty(style);
  add(cylinder, style);
}

void SceneBuilder::add_cone(const Affine& to_world, double top_radius, Ends ends,
                            const ShapeStyle& style) {
  if (is_singular(to_world)) return skip_empty(style);
  if (top_radius == 1 && is_right_circular(to_world))
    return add(Cylinder{to_world.origin, to_world.z, length(to_world.x), ends}, style);
  add(Cone{to_world, top_radius, ends}, style);
}

void SceneBuilder::add_cuboid(const Affine& to_world, const ShapeStyle& style) {
  if (is_singular(to_world)) return skip_empty(style);
  add(Cuboid{to_world}, style);
}

void SceneBuilder::add_polygon(std::span<const Vec3> corners, std::span<const Vec3> normals,
                               const ShapeStyle& style) {
  const std::size_t shapes_before = scene.count();
  const auto add_triangle = [&](const CornerIndices& at) {
    Facet facet{{corners[at[0]], corners[at[1]], corners[at[2]]}};
    if (!normals.empty()) facet.normals = {normals[at[0]], normals[at[1]], normals[at[2]]};
    add_facet(facet, style);
  };
  if (corners.size() == 3) {
    add_triangle({0, 1, 2});
  } else if (normals.empty() && is_flat_convex_quad(corners)) {
    add(Quad{{corners[0], corners[1], corners[2], corners[3]}}, style);
  } else {
    for (const CornerIndices& triangle : triangulate(corners)) add_triangle(triangle);
  }
  if (scene.count() == shapes_before) skip_empty(style);
  make_object_from(shapes_before);
}

void SceneBuilder::add_convex_hull(std::span<const Vec3> points, const ShapeStyle& style) {
  const std::vector<std::vector<Vec3>> faces = convex_hull(points);
  if (faces.empty()) return skip_empty(style);
  SourceMap::Polyhedron solid{{}, scene.count(), style.appearance};
  for (const std::vector<Vec3>& face : faces) {
    add_polygon(face, {}, style);
    solid.faces.push_back({face[0], unit(area_vector(face))});
  }
  make_object_from(solid.id);
  if (keep_shape_places_) source_map.polyhedra.push_back(std::move(solid));
}

}  // namespace mpitrace
