#include "worker/render/stage_image.h"

#include <cstring>

namespace mpitrace {
namespace {

// These list what there is to transfer. `Self` is const for writing.
template <class Cursor, class Self>
void transfer_grid(Cursor& cursor, Self& grid) {
  cursor.values(grid.kind, grid.axes, grid.start_depth, grid.faces);
  cursor.tables(grid.cells, grid.links);
}

template <class Cursor, class Self>
void transfer_geometry(Cursor& cursor, Self& geometry, const Table<Row>& rows) {
  cursor.values(geometry.bvh.depth, geometry.bounded_kinds);
  cursor.tables(geometry.bvh.nodes, geometry.unbounded);
  if constexpr (!std::is_const_v<Self>) geometry.rows = rows;
}

template <class Cursor, class Self>
void transfer_stage(Cursor& cursor, Self& stage) {
  std::size_t meshes = stage.placed.meshes.size();
  auto& rows = stage.solids.shapes.rows;
  cursor.values(stage.rules, stage.needs, stage.space, stage.first_frame, stage.crop_left,
                stage.crop_top, stage.background_image, meshes);
  cursor.tables(stage.cameras, rows, stage.placed.rows, stage.objects, stage.materials,
                stage.finishes, stage.clips, stage.texels, stage.lights, stage.extents);
  for (auto* layer : {&stage.solids, &stage.veils}) {
    transfer_geometry(cursor, layer->shapes, rows);
    cursor.values(layer->placements.depth);
    cursor.tables(layer->placements.nodes);
  }
  if constexpr (!std::is_const_v<Self>) stage.placed.meshes.resize(meshes);
  for (auto& mesh : stage.placed.meshes) transfer_geometry(cursor, mesh, rows);
  transfer_grid(cursor, stage.eye_grid);
  if constexpr (!std::is_const_v<Self>) stage.light_grids.resize(stage.lights.size());
  for (auto& grid : stage.light_grids) transfer_grid(cursor, grid);
}

std::size_t next_cache_line(std::size_t offset) {
  return (offset + kCacheLine - 1) / kCacheLine * kCacheLine;
}

// Without an image, it only measures.
struct Writer {
  std::byte* image;
  std::size_t offset = 0;

  void put(std::span<const std::byte> bytes) {
    if (image != nullptr && !bytes.empty()) std::memcpy(image + offset, bytes.data(), bytes.size());
    offset += bytes.size();
  }

  void values(const auto&... each) { (put(std::as_bytes(std::span(&each, 1))), ...); }

  void tables(const auto&... each) {
    ((values(each.size()), offset = next_cache_line(offset), put(std::as_bytes(each))), ...);
  }
};

struct Viewer {
  const std::byte* image;
  std::size_t offset = 0;

  void values(auto&... each) {
    ((std::memcpy(&each, image + offset, sizeof each), offset += sizeof each), ...);
  }
  void tables(auto&... each) { (view(each), ...); }

  template <class Element>
  void view(Table<Element>& table) {
    std::size_t size = 0;
    values(size);
    offset = next_cache_line(offset);
    table = Table<Element>(std::span(reinterpret_cast<const Element*>(image + offset), size));
    offset += table.size_bytes();
  }
};

}  // namespace

std::size_t stage_bytes(const Stage& stage) {
  Writer measurer{nullptr};
  transfer_stage(measurer, stage);
  return measurer.offset;
}

void write_stage(const Stage& stage, std::byte* image) {
  Writer writer{image};
  transfer_stage(writer, stage);
}

Stage view_stage(const std::byte* image) {
  Stage stage;
  Viewer viewer{image};
  transfer_stage(viewer, stage);
  return stage;
}

}  // namespace mpitrace
