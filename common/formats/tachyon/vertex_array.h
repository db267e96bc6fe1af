#pragma once

#include "common/formats/geometry/facets.h"
#include "common/formats/tachyon/words.h"

namespace mpitrace {

// The vertices of a VertexArray statement, and its latest list of triangles.
class VertexArray {
 public:
  // Reads from Numverts to the end of the normals.
  VertexArray(TachyonWords& words, int threads);

  // These start after the keyword: Colors, TriStrip or TriMesh.
  void read_colours();
  void read_triangles(bool is_strip);

  std::size_t triangle_count() const;
  Facet facet(std::size_t triangle) const;
  bool has_colours() const { return !colours_.empty(); }

  // Returns whether the triangles are enough for a block of their own, with all the vertices.
  bool suits_block() const;
  // Returns the triangles that have an area. The vertices are moved there.
  ShapeBlock take_block(Appearance appearance);

 private:
  using Corners = std::array<std::uint32_t, 3>;

  Corners corners_of(std::size_t triangle) const;

  TachyonWords& words_;
  int threads_;
  UninitializedVector<Vec3> points_;
  UninitializedVector<PackedNormal> normals_;
  UninitializedVector<Rgb> colours_;
  UninitializedVector<std::uint32_t> indices_;
  bool is_strip_ = false;
};

}  // namespace mpitrace
