#pragma once

#include <deque>
#include <vector>

#include "common/formats/geometry/smoothing.h"
#include "common/formats/geometry/welding.h"
#include "common/scene/indexed_triangles.h"
#include "common/scene/material.h"

// A model's vertices and faces as its file gives them. Values and indices are not yet checked.
namespace mpitrace {

struct ModelMaterial {
  Rgb colour = Rgb::grey(1);
  Material material{};
};

struct VertexArrays {
  using Normal = std::array<float, 3>;

  static Normal normal_of(Vec3 vector) {
    return {static_cast<float>(vector.x), static_cast<float>(vector.y),
            static_cast<float>(vector.z)};
  }
  static Uv uv_of(double u, double v) { return {static_cast<float>(u), static_cast<float>(v)}; }

  void clear();

  UninitializedVector<Vec3> points;
  // These are the points' colours. They run to 1, or to 255 if any is over 2.
  UninitializedVector<Rgb> colours;
  UninitializedVector<Normal> normals;
  UninitializedVector<Uv> uvs;
};

// Some consecutive faces, which are one thread's task. A face of under three corners is not drawn.
struct PolygonList {
  // The polygons from `first` up to the next run share these properties.
  struct Run {
    std::uint32_t first = 0;
    std::uint32_t material = 0;
    // If this is set, a corner without texture coordinates has 0,0.
    bool has_uvs = false;
    // Unless this is set, the corners' normals are ignored.
    bool has_normals = true;
    // This decides how the polygons that have no normals are shaded.
    std::uint32_t smoothing_group = kNoSmoothingGroup;
  };

  bool is_full() const { return points.size() >= 8 * kMeshGrain; }
  // Makes a polygon of the last `corners` points. Throws InputError.
  void end_polygon(std::size_t corners);
  void clear();

  // The first run starts at 0.
  std::vector<Run> runs;
  // These two have an element for each polygon, but `colours` may be empty.
  UninitializedVector<std::uint16_t> sizes;
  UninitializedVector<Rgb> colours;
  // These index the VertexArrays for each corner. The last two may end early, or hold kNoIndex.
  UninitializedVector<std::uint32_t> points;
  UninitializedVector<std::uint32_t> normals;
  UninitializedVector<std::uint32_t> uvs;
  // These are the corners' own texture coordinates, which win unless u is NaN.
  UninitializedVector<Uv> corner_uvs;
};

struct PolygonMesh {
  VertexArrays vertices;
  // If this is set, a corner's index into the points also serves for the normals and uvs.
  bool has_one_index = false;
  // This is empty, or has an element for each point.
  UninitializedVector<VertexExtras> extras;
  std::vector<PolygonList> lists;
  // A mesh whose polygons have colours has only one material.
  std::vector<ModelMaterial> materials;
};

// Throws InputError if a model cannot have so many `things`, which are vertices or triangles.
void check_model_size(std::uint64_t count, std::string_view things);

// Joins the pieces, and frees them on the way. If any point has a colour, the others become white.
VertexArrays joined_vertices(std::deque<VertexArrays> pieces, int threads);

}  // namespace mpitrace
