#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/formats/tachyon/textures.h"
#include "common/formats/tachyon/vertex_array.h"

namespace mpitrace {

// Reads the shapes and clip groups of a .dat file. Each method starts after the statement's
// keyword, which is at `place`.
class TachyonShapes {
 public:
  TachyonShapes(ReadContext& context, TachyonTextures& textures)
      : context_(context), builder_(context.builder), textures_(textures) {}
  // This reads a ScenePiece, within the clip group that is open in `whole`.
  TachyonShapes(ReadContext& context, TachyonTextures& textures, const TachyonShapes& whole)
      : TachyonShapes(context, textures) {
    clips_ = whole.clips_;
    first_clip_ = whole.first_clip_;
  }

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
  int threads() const { return context_.is_piece ? 1 : context_.options.threads; }
  // Applies the open clip group to the style of a shape that lies within `radius` of the points'
  // convex hull. Returns nothing if the whole shape is clipped away.
  std::optional<ShapeStyle> clipped(ShapeStyle style, std::span<const Vec3> points, double radius);
  void add_sphere(Vec3 centre, double radius, const ShapeStyle& style);
  void add_cylinder(Vec3 base, Vec3 axis, double radius, const ShapeStyle& style);
  void add_facet(const Facet& facet, ShapeStyle style);
  void add_triangles(VertexArray& array, bool is_last, ShapeStyle style);

  ReadContext& context_;
  SceneBuilder& builder_;
  TachyonTextures& textures_;
  // These are the planes of the open clip group, and the index of the first in Scene::clips.
  std::vector<Plane> clips_;
  std::uint32_t first_clip_ = 0;
};

}  // namespace mpitrace
