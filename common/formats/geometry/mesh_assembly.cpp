#include "common/formats/geometry/mesh_assembly.h"

#include "common/base/error.h"
#include "common/formats/geometry/listed_triangles.h"

namespace mpitrace {
namespace {

bool is_finite(Rgb colour) { return std::isfinite(double{colour.r} + colour.g + colour.b); }

// A copy of a point, for the corners whose texture coordinates or colour differ from its own.
struct SeamVertex {
  std::uint64_t uv_bits;
  std::uint32_t point;
  // This is 1 if the vertex is white, and otherwise 0.
  std::uint32_t is_white;
};

// What the passes find out about one PolygonList.
struct ListSummary {
  std::exception_ptr error;
  std::size_t triangles = 0;
  std::size_t faces_without_area = 0;
  // These are the polygons' distinct colours, and each polygon's index into them.
  UninitializedVector<Rgb> colours;
  UninitializedVector<std::uint32_t> colour_indices;
  UninitializedVector<SeamVertex> seam_vertices;
  // These are the faces' vertex indices that count within `seam_vertices` so far.
  UninitializedVector<std::uint32_t*> seam_corners;
};

// A first pass over the lists counts, so that a second can write each one's triangles in place.
class MeshAssembler {
 public:
  MeshAssembler(PolygonMesh polygons, int threads)
      : polygons_(std::move(polygons)), threads_(threads), summaries_(polygons_.lists.size()) {}

  TriangleMesh assemble() && {
    survey_lists();
    const std::vector first_faces = offsets_by([](auto& each) { return each.triangles; });
    if (first_faces.back() == 0) throw InputError("it has no triangles");
    check_model_size(first_faces.back(), "triangles");
    number_points();
    const std::vector first_colours = offsets_by([](auto& each) { return each.colours.size(); });
    choose_colour_range();

    mesh_.faces_without_area =
        offsets_by([](auto& each) { return each.faces_without_area; }).back();
    for (const ModelMaterial& each : polygons_.materials) {
      mesh_.block.palette.push_back({each.colour, std::uint32_t(mesh_.block.palette.size())});
      mesh_.single_sided.push_back(each.material.single_sided == Toggle::kOn);
    }
    if (first_colours.back() > 0)
      mesh_.block.palette.resize(1 + first_colours.back(), Appearance{});
    mesh_.block.ids = first_faces.back();
    indexed_.faces.resize(first_faces.back());
    if (has_smooth_groups_) mesh_.smoothing_groups.of_faces.resize(first_faces.back());
    if (has_own_normals_) {
      mesh_.own_normals.normals.resize(first_faces.back());
      mesh_.own_normals.facings.resize(first_faces.back());
    }
    for_each_list([&](std::size_t i) { write_list(i, first_faces[i], 1 + first_colours[i]); });
    discard(given_.normals);
    discard(given_.uvs);
    write_vertices();
    const auto box_at = [&](std::size_t i) { return Box{indexed_.points[i], indexed_.points[i]}; };
    mesh_.box = parallel_reduce(threads_, indexed_.points.size(), box_at(0), box_at,
                                [](const Box& a, const Box& b) { return merge(a, b); });
    return std::move(mesh_);
  }

 private:
  void for_each_list(const auto& visit) { parallel_for(threads_, summaries_.size(), 1, visit); }

  std::vector<std::size_t> offsets_by(const auto& size) const {
    return offsets_of(summaries_.size(), [&](std::size_t i) { return size(summaries_[i]); });
  }

  bool any_run(const auto& holds) const {
    return std::ranges::any_of(polygons_.lists, [&](const PolygonList& list) {
      return std::ranges::any_of(list.runs, holds);
    });
  }

  // Returns the corner's index into one of the vertex arrays, which may be out of its range.
  std::uint32_t index_at(const PolygonList& list, const UninitializedVector<std::uint32_t>& indices,
                         std::size_t corner) const {
    if (polygons_.has_one_index) return list.points[corner];
    return corner < indices.size() ? indices[corner] : kNoIndex;
  }

  // Returns the bits of the three texture coordinates.
  std::array<std::uint64_t, 3> uvs_of(const PolygonList& list,
                                      const ListedTriangle& triangle) const {
    constexpr auto kNone = std::bit_cast<std::uint64_t>(Uv{});
    std::array<std::uint64_t, 3> bits{};
    for (std::size_t i = 0; i < bits.size(); ++i) {
      const std::size_t corner = triangle.corners[i];
      Uv uv = corner < list.corner_uvs.size() ? list.corner_uvs[corner] : Uv{};
      if (const std::uint32_t index = index_at(list, list.uvs, corner); std::isnan(uv.u))
        uv = index < given_.uvs.size() ? given_.uvs[index] : Uv{0, 0};
      if (!triangle.run.has_uvs || !std::isfinite(double{uv.u} + uv.v))
        return {kNone, kNone, kNone};
      bits[i] = std::bit_cast<std::uint64_t>(uv);
    }
    return bits;
  }

  void survey_lists() {
    const std::size_t count = given_.points.size();
    numbers_ = parallel_array<std::uint32_t>(threads_, count, [](std::size_t) { return kNoIndex; });
    if (any_run(&PolygonList::Run::has_uvs))
      uv_bits_ = parallel_array<std::uint64_t>(threads_, count, [](auto) { return UINT64_MAX; });
    for_each_list([&](std::size_t i) {
      try {
        survey(polygons_.lists[i], summaries_[i]);
      } catch (const InputError&) {
        summaries_[i].error = std::current_exception();
      }
    });
    for (const ListSummary& summary : summaries_) {
      if (summary.error) std::rethrow_exception(summary.error);
    }
  }

  void survey(PolygonList& list, ListSummary& summary) {
    std::size_t triangles = 0;
    std::size_t drawn_polygons = 0;
    std::size_t last_polygon = SIZE_MAX;
    for_each_triangle(list, given_.points, [&](const ListedTriangle& triangle) {
      ++triangles;
      drawn_polygons += std::exchange(last_polygon, triangle.polygon) != triangle.polygon ? 1 : 0;
      for (const std::size_t corner : triangle.corners)
        std::atomic_ref(numbers_[list.points[corner]]).store(0, std::memory_order_relaxed);
      if (uv_bits_.empty()) return;
      // A point keeps the least of its corners' values, since that depends on no order.
      const std::array uvs = uvs_of(list, triangle);
      for (std::size_t i = 0; i < uvs.size(); ++i)
        lower_atomically(uv_bits_[list.points[triangle.corners[i]]], uvs[i]);
    });
    summary.triangles = triangles;
    summary.faces_without_area = list.sizes.size() - drawn_polygons;
    RecentValues recent(summary.colours, list.colours.size());
    summary.colour_indices.reserve(list.colours.size());
    for (const Rgb colour : list.colours) summary.colour_indices.push_back(recent.index_of(colour));
    discard(list.colours);
  }

  void number_points() {
    const std::vector counts =
        map_ranges<std::size_t>(threads_, numbers_.size(), [&](std::size_t first, std::size_t end) {
          return std::count(&numbers_[first], &numbers_[first] + (end - first), 0);
        });
    const std::vector firsts = offsets_of(counts.size(), [&](std::size_t i) { return counts[i]; });
    used_points_ = firsts.back();
    parallel_for(threads_, counts.size(), 1, [&](std::size_t range) {
      std::uint32_t next = firsts[range];
      const std::size_t end = std::min(numbers_.size(), (range + 1) * kMeshGrain);
      for (std::size_t i = range * kMeshGrain; i < end; ++i) {
        if (numbers_[i] == 0) numbers_[i] = next++;
      }
    });
  }

  void choose_colour_range() {
    const auto is_high = [](Rgb colour) { return brightest(colour) > 2; };
    const auto is_high_point = [&](std::size_t point) {
      return numbers_[point] != kNoIndex && is_high(given_.colours[point]);
    };
    const auto has_high_face = [&](const ListSummary& each) {
      return std::ranges::any_of(each.colours, is_high);
    };
    if (parallel_any(threads_, given_.colours.size(), is_high_point) ||
        std::ranges::any_of(summaries_, has_high_face))
      full_colour_ = 255;
  }

  Rgb scaled(Rgb colour) const {
    return is_finite(colour) ? to_rgb(Vec3{colour.r, colour.g, colour.b} / full_colour_)
                             : Rgb::grey(1);
  }

  void write_list(std::size_t index, std::uint32_t next_face, std::uint32_t first_colour) {
    const PolygonList list = std::move(polygons_.lists[index]);
    ListSummary& summary = summaries_[index];
    for (std::size_t i = 0; i < summary.colours.size(); ++i) {
      const Rgb colour = scaled(summary.colours[i]);
      mesh_.block.palette[first_colour + i].colour =
          polygons_.materials[0].colour * to_rgb(max({colour.r, colour.g, colour.b}, {}));
    }
    const bool may_have_seams = !uv_bits_.empty() || !given_.colours.empty();
    RecentValues seams(summary.seam_vertices, may_have_seams ? list.points.size() : 0);
    for_each_triangle(list, given_.points, [&](const ListedTriangle& triangle) {
      IndexedTriangles::Face& face = indexed_.faces[next_face];
      for (std::size_t i = 0; i < 3; ++i)
        face.vertices[i] = numbers_[list.points[triangle.corners[i]]];
      face.id = next_face++;
      face.appearance = summary.colours.empty()
                            ? triangle.run.material
                            : first_colour + summary.colour_indices[triangle.polygon];
      if (may_have_seams) split_seams(list, triangle, seams, summary, face);
      if (has_own_normals_) write_normals(list, triangle, face.id);
      if (has_smooth_groups_)
        mesh_.smoothing_groups.of_faces[face.id] = triangle.run.smoothing_group;
    });
    discard(summary.colours);
    discard(summary.colour_indices);
  }

  void split_seams(const PolygonList& list, const ListedTriangle& triangle,
                   RecentValues<SeamVertex>& seams, ListSummary& summary,
                   IndexedTriangles::Face& face) const {
    const auto lacks_colour = [&](std::size_t corner) {
      return !given_.colours.empty() && !is_finite(given_.colours[list.points[corner]]);
    };
    const bool is_white = std::ranges::any_of(triangle.corners, lacks_colour);
    const auto uvs = uv_bits_.empty() ? std::array<std::uint64_t, 3>{} : uvs_of(list, triangle);
    for (std::size_t i = 0; i < uvs.size(); ++i) {
      const std::uint32_t point = list.points[triangle.corners[i]];
      if ((uv_bits_.empty() || uvs[i] == uv_bits_[point]) &&
          (!is_white || lacks_colour(triangle.corners[i])))
        continue;
      face.vertices[i] = seams.index_of({uvs[i], point, is_white ? 1U : 0U});
      summary.seam_corners.push_back(&face.vertices[i]);
    }
  }

  void write_normals(const PolygonList& list, const ListedTriangle& triangle, std::size_t face) {
    std::array<Vec3, 3> normals;
    for (std::size_t i = 0; i < normals.size(); ++i) {
      const std::uint32_t at = index_at(list, list.normals, triangle.corners[i]);
      if (at < given_.normals.size())
        normals[i] = {given_.normals[at][0], given_.normals[at][1], given_.normals[at][2]};
    }
    const Vec3 sum = normals[0] + normals[1] + normals[2];
    CornerNormals packed{};
    Facing facing =
        triangle.run.smoothing_group == kFlatGroup ? Facing::kFront : Facing::kNoNormals;
    if (triangle.run.has_normals && dot(sum, sum) > 0 && std::isfinite(dot(sum, sum))) {
      std::ranges::transform(normals, packed.begin(), PackedNormal::of);
      facing = sanitize_normals(triangle.area_vector, normals, packed);
    }
    mesh_.own_normals.normals[face] = packed;
    mesh_.own_normals.facings[face] = facing;
  }

  void write_vertices() {
    const std::vector first_seams =
        offsets_by([](auto& each) { return each.seam_vertices.size(); });
    const std::size_t count = used_points_ + first_seams.back();
    check_model_size(count, "vertices");
    const bool keeps_points = count == used_points_ && count == given_.points.size();
    indexed_.points.resize(keeps_points ? 0 : count);
    indexed_.colours.resize(given_.colours.empty() ? 0 : count);
    indexed_.uvs.resize(uv_bits_.empty() ? 0 : count);
    indexed_.extras.resize(polygons_.extras.empty() ? 0 : count);
    UninitializedVector<std::uint32_t>& originals = mesh_.smoothing_groups.of_points;
    originals.resize(has_smooth_groups_ ? count : 0);
    const auto write = [&](std::size_t at, const SeamVertex& vertex) {
      if (has_smooth_groups_) originals[at] = numbers_[vertex.point];
      if (!polygons_.extras.empty()) indexed_.extras[at] = polygons_.extras[vertex.point];
      if (!keeps_points) indexed_.points[at] = given_.points[vertex.point];
      if (!uv_bits_.empty()) indexed_.uvs[at] = std::bit_cast<Uv>(vertex.uv_bits);
      if (given_.colours.empty()) return;
      indexed_.colours[at] =
          vertex.is_white != 0 ? Rgb::grey(1) : scaled(given_.colours[vertex.point]);
    };
    parallel_for(threads_, numbers_.size(), kMeshGrain, [&](std::uint32_t point) {
      if (numbers_[point] != kNoIndex)
        write(numbers_[point], {uv_bits_.empty() ? 0 : uv_bits_[point], point, 0});
    });
    for_each_list([&](std::size_t i) {
      const ListSummary summary = std::move(summaries_[i]);
      std::size_t next = used_points_ + first_seams[i];
      for (std::uint32_t* corner : summary.seam_corners) *corner += next;
      for (const SeamVertex& vertex : summary.seam_vertices) write(next++, vertex);
    });
    if (keeps_points) indexed_.points = std::move(given_.points);
  }

  PolygonMesh polygons_;
  VertexArrays& given_ = polygons_.vertices;
  bool has_own_normals_ = !given_.normals.empty() || any_run([](const PolygonList::Run& run) {
    return run.smoothing_group == kFlatGroup;
  });
  bool has_smooth_groups_ = any_run([](const PolygonList::Run& run) {
    return run.smoothing_group != kFlatGroup && run.smoothing_group != kNoSmoothingGroup;
  });
  int threads_;
  std::vector<ListSummary> summaries_;
  // These are the points' indices in the result. An unused point has kNoIndex.
  UninitializedVector<std::uint32_t> numbers_;
  std::size_t used_points_ = 0;
  // These are the points' texture coordinates, if any triangle has some.
  UninitializedVector<std::uint64_t> uv_bits_;
  double full_colour_ = 1;
  TriangleMesh mesh_;
  IndexedTriangles& indexed_ = mesh_.block.indexed;
};

}  // namespace

TriangleMesh assemble_mesh(PolygonMesh polygons, int threads) {
  return MeshAssembler(std::move(polygons), threads).assemble();
}

}  // namespace mpitrace
