#pragma once

#include <span>
#include <vector>

#include "common/formats/diagnostics.h"
#include "common/formats/geometry/facets.h"
#include "common/scene/scene.h"

namespace mpitrace {

// Where the parts of a scene were typed.
struct SourceMap {
  // A closed solid made of polygons.
  struct Polyhedron {
    std::vector<Plane> faces;
    // Its first face's.
    ShapeId id = 0;
  };

  std::vector<SourceSpan> cameras;
  std::vector<SourceSpan> lights;
  // In order: the shapes that only show where a light is.
  std::vector<ShapeId> light_bodies;
  // These two are kept for --check only. Shapes are by id.
  std::vector<SourceSpan> shapes;
  std::vector<Polyhedron> polyhedra;
};

// A shape's looks, and where it was typed.
struct ShapeStyle {
  Appearance appearance;
  SourceSpan place;
};

struct InstanceDeclaration {
  // Its mesh is left open.
  Instance instance;
  SourceSpan place;
};

// Every reader's way to a Scene. It skips, with a warning, a shape that has no size, and picks the
// simplest kind of shape that is exact.
class SceneBuilder {
 public:
  SceneBuilder(Diagnostics& diagnostics, bool keep_shape_places)
      : diagnostics_(diagnostics), keep_shape_places_(keep_shape_places) {}

  void add_camera(const Camera& camera, SourceSpan place);
  void add_light(const Light& light, SourceSpan place);
  std::uint32_t add_material(const Material& material);

  void add_sphere(Vec3 centre, double radius, const ShapeStyle& style);
  // The unit sphere, placed.
  void add_ellipsoid(const Affine& to_world, const ShapeStyle& style);
  void add_plane(Vec3 point, Vec3 unit_normal, const ShapeStyle& style);
  void add_disc(Vec3 centre, Vec3 unit_normal, double radius, const ShapeStyle& style,
                double hole_radius = 0);
  void add_tube(Vec3 point, Vec3 unit_axis, double radius, const ShapeStyle& style);
  void add_cone(const Affine& to_world, double top_radius, Ends ends, const ShapeStyle& style);

  // May be concave. `normals` is empty, or has one for each corner.
  void add_polygon(std::span<const Vec3> corners, std::span<const Vec3> normals,
                   const ShapeStyle& style);

  // The smallest convex solid that holds the points.
  void add_convex_hull(std::span<const Vec3> points, const ShapeStyle& style);

  // Returns false, with no warning, if it has no area.
  bool add_facet(const Facet& facet, const ShapeStyle& style);
  // It is kept once, unless copies, which trace faster, take little more room.
  void add_mesh(Mesh mesh, const std::vector<InstanceDeclaration>& instances);
  void skip_empty(const ShapeStyle& style);
  // Makes one object of that shape and all after it.
  void join_from(ShapeId first);

  Scene scene;
  SourceMap source_map;

 private:
  template <class Shape>
  void add(const Shape& shape, const ShapeStyle& style) {
    scene.add(shape, style.appearance);
    note_shapes(style.place);
  }
  // Follows the adding of shapes. Throws LimitError.
  void note_shapes(SourceSpan place);

  Diagnostics& diagnostics_;
  bool keep_shape_places_;
  // Triangles that may still go into second and later copies of meshes.
  std::size_t spare_triangles_ = 100'000;
};

// For a cone or cylinder whose base is a circle of that radius, with its top `axis` away.
Affine cone_to_world(Vec3 base, Vec3 axis, double radius);

}  // namespace mpitrace
