#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/formats/tachyon/textures.h"

namespace mpitrace {

// Reads the shapes and clip groups of a .dat file. Each method starts after the statement's
// keyword, which is at `place`.
class TachyonShapes {
 public:
  TachyonShapes(SceneBuilder& builder, TachyonTextures& textures)
      : builder_(builder), textures_(textures) {}

  void sphere(TachyonWords& words, SourceSpan place);
  void finite_cylinder(TachyonWords& words, SourceSpan place);
  void infinite_cylinder(TachyonWords& words, SourceSpan place);
  void cylinder_chain(TachyonWords& words, SourceSpan place);
  void ring(TachyonWords& words, SourceSpan place);
  void plane(TachyonWords& words, SourceSpan place);
  void box(TachyonWords& words, SourceSpan place);
  void triangle(TachyonWords& words, SourceSpan place);
  void smooth_triangle(TachyonWords& words, SourceSpan place);
  void coloured_triangle(TachyonWords& words, SourceSpan place);
  void vertex_array(TachyonWords& words, SourceSpan place);
  // Reads TPolyFile, and the triangles of the file that it names.
  void triangle_file(TachyonWords& words, SourceSpan place, FileStack& files);
  void start_clip_group(TachyonWords& words, SourceSpan place);
  void end_clip_group(TachyonWords& words, SourceSpan place);

 private:
  struct Vertices {
    std::vector<Vec3> points;
    std::vector<Vec3> normals;
    std::vector<Vec3> colours;
  };

  // Applies the open clip group to the style of a shape that lies within `radius` of the points'
  // convex hull. Returns nothing if the whole shape is clipped away.
  std::optional<ShapeStyle> clipped(ShapeStyle style, std::span<const Vec3> points, double radius);
  void add_sphere(Vec3 centre, double radius, const ShapeStyle& style);
  void add_cylinder(Vec3 base, Vec3 axis, double radius, const ShapeStyle& style);
  void add_facet(const Facet& facet, ShapeStyle style);
  void read_facets(TachyonWords& words, const Vertices& vertices, bool is_strip,
                   const ShapeStyle& style);

  SceneBuilder& builder_;
  TachyonTextures& textures_;
  // The open clip group has this many planes, which are the last in Scene::clips.
  std::uint32_t clip_count_ = 0;
};

}  // namespace mpitrace
