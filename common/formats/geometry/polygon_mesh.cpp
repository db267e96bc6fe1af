#include "common/formats/geometry/polygon_mesh.h"

#include <fmt/format.h>

#include "common/base/error.h"
#include "common/formats/limits.h"

namespace mpitrace {

void VertexArrays::clear() {
  points.clear();
  colours.clear();
  normals.clear();
  uvs.clear();
}

void PolygonList::end_polygon(std::size_t corners) {
  static_assert(kMaxPolygonCorners <= UINT16_MAX);
  if (corners > kMaxPolygonCorners)
    throw InputError(
        fmt::format("a face's corners are beyond the limit of {}", kMaxPolygonCorners));
  sizes.push_back(corners);
}

void PolygonList::clear() {
  runs.clear();
  sizes.clear();
  colours.clear();
  points.clear();
  normals.clear();
  uvs.clear();
  corner_uvs.clear();
}

void check_model_size(std::uint64_t count, std::string_view things) {
  if (count > kMaxModelSize)
    throw InputError(fmt::format("its {} are beyond the limit of {}", things, kMaxModelSize));
}

VertexArrays joined_vertices(std::deque<VertexArrays> pieces, int threads) {
  if (std::ranges::any_of(pieces, [](const VertexArrays& each) { return !each.colours.empty(); })) {
    parallel_for(threads, pieces.size(), 1, [&](std::size_t i) {
      pieces[i].colours.resize(pieces[i].points.size(), Rgb::grey(1));
    });
  }
  if (pieces.size() == 1) return std::move(pieces[0]);
  VertexArrays all;
  const auto join = [&](auto array) {
    const std::vector offsets =
        offsets_of(pieces.size(), [&](std::size_t i) { return (pieces[i].*array).size(); });
    if (offsets.back() == 0) return;
    (all.*array).resize(offsets.back());
    parallel_for(threads, pieces.size(), 1, [&](std::size_t i) {
      std::ranges::copy(pieces[i].*array, (all.*array).data() + offsets[i]);
      discard(pieces[i].*array);
    });
  };
  join(&VertexArrays::points);
  join(&VertexArrays::colours);
  join(&VertexArrays::normals);
  join(&VertexArrays::uvs);
  return all;
}

}  // namespace mpitrace
