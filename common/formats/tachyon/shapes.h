#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/formats/tachyon/textures.h"

namespace mpitrace {

// Reads the shapes of a .dat file, and its clip groups. Each starts after its keyword, at `place`.
class TachyonShapes {
 public:
  TachyonShapes(SceneBuilder& builder, TachyonTextures& textures)
      : builder_(builder), textures_(textures) {}

  void sphere(TachyonWords& words, SourceSpan place);
  void finite_cylinder(TachyonWords& words, SourceSpan place);
  void endless_cylinder(TachyonWords& words, SourceSpan place);
  void cylinder_chain(TachyonWords& words, SourceSpan place);
  void ring(TachyonWords& words, SourceSpan place);
  void plane(TachyonWords& words, SourceSpan place);
  void box(TachyonWords& words, SourceSpan place);
  void triangle(TachyonWords& words, SourceSpan place);
  void smooth_triangle(TachyonWords& words, SourceSpan place);
  void coloured_triangle(TachyonWords& words, SourceSpan place);
  void vertex_array(TachyonWords& words, SourceSpan place);
  void start_clip_group(TachyonWords& words, SourceSpan place);
  void end_clip_group(TachyonWords& words, SourceSpan place);

 private:
  struct Vertices {
    std::vector<Vec3> points;
    std::vector<Vec3> normals;
    std::vector<Vec3> colours;
  };

  // For a shape within `radius` of the points' hull. Returns nothing if the clip group takes all of
  // it.
  std::optional<ShapeStyle> clipped(ShapeStyle style, std::span<const Vec3> points, double radius);
  void add_sphere(Vec3 centre, double radius, const ShapeStyle& style);
  void add_cylinder(Vec3 base, Vec3 axis, double radius, const ShapeStyle& style);
  void add_facet(const Facet& facet, ShapeStyle style);
  void read_facets(TachyonWords& words, const Vertices& vertices, bool is_strip,
                   const ShapeStyle& style);

  SceneBuilder& builder_;
  TachyonTextures& textures_;
  // The open group's planes are the scene's last.
  std::uint32_t clips_ = 0;
};

}  // namespace mpitrace
