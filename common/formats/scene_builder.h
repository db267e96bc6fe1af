#pragma once

#include <span>
#include <vector>

#include "common/formats/diagnostics.h"
#include "common/formats/geometry/facets.h"
#include "common/scene/scene.h"

namespace mpitrace {

// The positions in the files at which the parts of a scene are written.
struct SourceMap {
  // A closed solid made of polygons.
  struct Polyhedron {
    std::vector<Plane> faces;
    // This is the id of the first face.
    ShapeId id = 0;
    Appearance appearance;
  };

  std::vector<SourceSpan> cameras;
  std::vector<SourceSpan> lights;
  // These shapes only show where a light is. The ids are sorted.
  std::vector<ShapeId> light_bodies;
  // `shapes`, which ShapeId indexes, and `polyhedra` are filled only for --check.
  std::vector<FileLine> shapes;
  std::vector<Polyhedron> polyhedra;
};

// A shape's appearance, and its position in the file.
struct ShapeStyle {
  Appearance appearance;
  SourceSpan place;
};

struct InstanceDeclaration {
  // add_mesh() fills in the instance's mesh index.
  Instance instance;
  SourceSpan place;
};

// The interface through which every reader makes its Scene. It skips a shape of zero size with a
// warning, and picks the simplest kind of shape that is exact.
class SceneBuilder {
 public:
  SceneBuilder(Diagnostics& diagnostics, Places& places, bool keep_shape_places)
      : diagnostics_(diagnostics), places_(places), keep_shape_places_(keep_shape_places) {}

  void add_camera(const Camera& camera, SourceSpan place);
  void add_light(const Light& light, SourceSpan place);
  // Returns the material's number. One that equals the last material is not stored again.
  std::uint32_t add_material(const Material& material);

  void add_sphere(Vec3 centre, double radius, const ShapeStyle& style);
  // Adds the unit sphere, transformed by `to_world`.
  void add_ellipsoid(const Affine& to_world, const ShapeStyle& style);
  void add_plane(Vec3 point, Vec3 unit_normal, const ShapeStyle& style);
  void add_disc(Vec3 centre, Vec3 unit_normal, double radius, const ShapeStyle& style,
                double hole_radius = 0);
  void add_infinite_cylinder(Vec3 point, Vec3 unit_axis, double radius, const ShapeStyle& style);
  void add_cylinder(const Cylinder& cylinder, const ShapeStyle& style);
  void add_cone(const Affine& to_world, double top_radius, Ends ends, const ShapeStyle& style);
  // Adds the cube from -1 to 1, transformed by `to_world`, whose axes must be orthogonal.
  void add_cuboid(const Affine& to_world, const ShapeStyle& style);

  // The polygon may be concave. `normals` is empty, or has one normal for each corner.
  void add_polygon(std::span<const Vec3> corners, std::span<const Vec3> normals,
                   const ShapeStyle& style);

  // Adds the faces of the points' convex hull, as one object.
  void add_convex_hull(std::span<const Vec3> points, const ShapeStyle& style);

  // Returns false, with no warning, if the facet has no area.
  bool add_facet(const Facet& facet, const ShapeStyle& style);
  void add_block(ShapeBlock block, SourceSpan place);
  // Instances the mesh, unless copies of it, which trace faster, take little more memory.
  void add_mesh(Mesh mesh, const std::vector<InstanceDeclaration>& instances, int threads);
  // Warns that a shape of zero size is left out.
  void skip_empty(const ShapeStyle& style);
  // Makes shape `first` and all later shapes one object.
  void make_object_from(ShapeId first);

  Scene scene;
  SourceMap source_map;

 private:
  template <class Shape>
  void add(const Shape& shape, const ShapeStyle& style) {
    scene.add(shape, style.appearance);
    note_shapes(style.place);
  }
  // Must be called after shapes are added, to record their position. Throws LimitError.
  void note_shapes(SourceSpan place);

  Diagnostics& diagnostics_;
  Places& places_;
  bool keep_shape_places_;
  // This is the remaining budget of triangles for copies of meshes. A mesh's first copy is free.
  std::size_t spare_triangles_ = 100'000;
};

}  // namespace mpitrace
