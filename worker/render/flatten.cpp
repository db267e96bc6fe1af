#include "worker/render/flatten.h"

#include <cstring>

namespace mpitrace {
namespace {

// The transfer functions define the layout for both directions. `Self` is const when flattening.
template <class Cursor, class Self>
void transfer_item_buffer(Cursor& cursor, Self& buffer) {
  cursor.values(buffer.kind, buffer.axes, buffer.start_depth, buffer.faces);
  cursor.tables(buffer.cells, buffer.links);
}

template <class Cursor, class Self>
void transfer_geometry(Cursor& cursor, Self& geometry, const SharedSpan<Vec4f>& records) {
  cursor.values(geometry.bvh.depth, geometry.bounded_kinds);
  cursor.tables(geometry.bvh.nodes, geometry.unbounded);
  if constexpr (!std::is_const_v<Self>) geometry.records = records;
}

template <class Cursor, class Self>
void transfer_built_scene(Cursor& cursor, Self& built) {
  std::size_t meshes = built.instanced.meshes.size();
  auto& records = built.opaque.shapes.records;
  cursor.values(built.params, built.features, built.space, built.crop_left, built.crop_top, meshes);
  cursor.tables(built.views, records, built.instanced.records, built.object_starts, built.materials,
                built.extended_materials, built.clips, built.texels, built.images,
                built.projected_textures, built.material_projections, built.lights, built.extents);
  for (auto* set : {&built.opaque, &built.transparent}) {
    transfer_geometry(cursor, set->shapes, records);
    cursor.values(set->instance_bvh.depth);
    cursor.tables(set->instance_bvh.nodes);
  }
  if constexpr (!std::is_const_v<Self>) built.instanced.meshes.resize(meshes);
  for (auto& mesh : built.instanced.meshes) transfer_geometry(cursor, mesh, records);
  transfer_item_buffer(cursor, built.item_buffer);
  if constexpr (!std::is_const_v<Self>) built.light_buffers.resize(built.lights.size());
  for (auto& buffer : built.light_buffers) transfer_item_buffer(cursor, buffer);
}

std::size_t next_cache_line(std::size_t offset) {
  return (offset + kCacheLine - 1) / kCacheLine * kCacheLine;
}

// Writes the layout, or only measures it if `memory` is null.
struct Writer {
  std::byte* memory;
  std::size_t offset = 0;

  void put(std::span<const std::byte> bytes) {
    if (memory != nullptr && !bytes.empty())
      std::memcpy(memory + offset, bytes.data(), bytes.size());
    offset += bytes.size();
  }

  void values(const auto&... each) { (put(std::as_bytes(std::span(&each, 1))), ...); }

  void tables(const auto&... each) {
    ((values(each.size()), offset = next_cache_line(offset), put(std::as_bytes(each))), ...);
  }
};

// Reads the layout. Values are copied out, and tables are viewed where they lie.
struct Viewer {
  const std::byte* memory;
  std::size_t offset = 0;

  void values(auto&... each) {
    ((std::memcpy(&each, memory + offset, sizeof each), offset += sizeof each), ...);
  }
  void tables(auto&... each) { (view(each), ...); }

  template <class Element>
  void view(SharedSpan<Element>& table) {
    std::size_t size = 0;
    values(size);
    offset = next_cache_line(offset);
    table = SharedSpan<Element>(std::span(reinterpret_cast<const Element*>(memory + offset), size));
    offset += table.size_bytes();
  }
};

}  // namespace

std::size_t flattened_size(const BuiltScene& built) {
  Writer measurer{nullptr};
  transfer_built_scene(measurer, built);
  return measurer.offset;
}

void flatten(const BuiltScene& built, std::byte* memory) {
  Writer writer{memory};
  transfer_built_scene(writer, built);
}

BuiltScene view_flattened(const std::byte* memory) {
  BuiltScene built;
  Viewer viewer{memory};
  transfer_built_scene(viewer, built);
  return built;
}

}  // namespace mpitrace
