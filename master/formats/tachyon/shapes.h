#pragma once

#include <optional>
#include <span>
#include <vector>

#include "master/formats/tachyon/textures.h"

namespace mpitrace {

// Reads the shapes of a .dat file, and its clip groups. Each starts after its keyword, at `place`.
class TachyonShapes {
 public:
  TachyonShapes(SceneBuilder& builder, TachyonTextures& textures)
      : builder_(builder), textures_(textures) {}

  void sphere(TachyonWords& words, Place place);
  void finite_cylinder(TachyonWords& words, Place place);
  void endless_cylinder(TachyonWords& words, Place place);
  void cylinder_chain(TachyonWords& words, Place place);
  void ring(TachyonWords& words, Place place);
  void plane(TachyonWords& words, Place place);
  void box(TachyonWords& words, Place place);
  void triangle(TachyonWords& words, Place place);
  void smooth_triangle(TachyonWords& words, Place place);
  void coloured_triangle(TachyonWords& words, Place place);
  void vertex_array(TachyonWords& words, Place place);
  void start_clip_group(TachyonWords& words, Place place);
  void end_clip_group(TachyonWords& words, Place place);

 private:
  struct Vertices {
    std::vector<Vec3> points;
    std::vector<Vec3> normals;
    std::vector<Vec3> colours;
  };

  // For a shape within `radius` of the points' hull. Returns nothing if the clip group takes all of
  // it.
  std::optional<Styled> clipped(Styled style, std::span<const Vec3> points, double radius);
  void add_sphere(Vec3 centre, double radius, const Styled& style);
  void add_cylinder(Vec3 base, Vec3 axis, double radius, const Styled& style);
  void add_facet(const Facet& facet, Styled style);
  void read_facets(TachyonWords& words, const Vertices& vertices, bool is_strip,
                   const Styled& style);

  SceneBuilder& builder_;
  TachyonTextures& textures_;
  // The open group's planes are the scene's last.
  std::uint32_t clips_ = 0;
};

}  // namespace mpitrace
