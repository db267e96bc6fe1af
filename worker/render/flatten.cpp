#include "worker/render/flatten.h"

#include <cstring>
#include <utility>

#include "common/base/parallel_for.h"

namespace mpitrace {
namespace {

// The transfer functions define the layout for both directions. `Self` is const when flattening.
template <class Cursor, class Vector>
void transfer_each(Cursor& cursor, Vector& elements, const auto& transfer_element) {
  std::size_t count = elements.size();
  cursor.values(count);
  if constexpr (!std::is_const_v<Vector>) elements.resize(count);
  for (auto& element : elements) transfer_element(element);
}

void transfer_bvh(auto& cursor, auto& bvh) {
  cursor.values(bvh.depth, bvh.kinds, bvh.has_splits);
  cursor.tables(bvh.nodes);
}

template <class Cursor, class Self>
requires std::is_same_v<std::remove_const_t<Self>, BuiltScene>
void transfer(Cursor& cursor, Self& built) {
  cursor.values(built.params, built.features, built.resolution, built.window, built.main_space,
                built.own_bricks);
  cursor.tables(built.views, built.view_spaces, built.loose_shapes, built.loose_opacities,
                built.instance_records, built.compound_objects, built.materials,
                built.extended_materials, built.clip_planes, built.texels, built.textures,
                built.images, built.image_maps, built.mapped_materials, built.projected_textures,
                built.material_projections, built.lights);
  for (auto& top_level : built.top_levels) {
    transfer_bvh(cursor, top_level.bricks);
    transfer_bvh(cursor, top_level.meshes);
  }
  transfer_each(cursor, built.bricks, [&](auto& brick) {
    cursor.values(brick.space, brick.tag_fields, brick.shapes, brick.has_particles,
                  brick.has_single_sided);
    cursor.tables(brick.table, brick.packed_bricks, brick.packed_file);
    for (auto& part : brick.parts) {
      cursor.values(part.box);
      cursor.tables(part.unbounded);
      transfer_bvh(cursor, part.bvh);
    }
  });
}

template <class Cursor, class Self>
requires std::is_same_v<std::remove_const_t<Self>, ViewBuffers>
void transfer(Cursor& cursor, Self& buffers) {
  const auto transfer_buffer = [&](auto& buffer) {
    cursor.values(buffer.kind, buffer.axes, buffer.max_origin, buffer.start_depth, buffer.faces);
    cursor.tables(buffer.cells, buffer.links);
  };
  cursor.values(buffers.views, buffers.uses_zbuffer);
  cursor.tables(buffers.extents);
  transfer_buffer(buffers.item_buffer);
  transfer_each(cursor, buffers.light_buffers, transfer_buffer);
}

std::size_t next_cache_line(std::size_t offset) {
  return (offset + kCacheLine - 1) / kCacheLine * kCacheLine;
}

// Writes the layout, or only measures it if `memory` is null.
struct Writer {
  std::byte* memory;
  int threads = 1;
  std::size_t offset = 0;

  void values(const auto&... each) { (put(std::as_bytes(std::span(&each, 1))), ...); }

  void tables(const auto&... each) {
    ((values(each.size()), offset = next_cache_line(offset), put(std::as_bytes(each))), ...);
  }

  void put(std::span<const std::byte> bytes) {
    constexpr std::size_t kPiece = std::size_t{2} << 20U;
    const std::size_t pieces = memory == nullptr ? 0 : (bytes.size() + kPiece - 1) / kPiece;
    parallel_for(threads, pieces, 1, [&](std::size_t i) {
      const auto piece = bytes.subspan(i * kPiece, std::min(kPiece, bytes.size() - i * kPiece));
      std::memcpy(memory + offset + i * kPiece, piece.data(), piece.size());
      if (piece.size() == kPiece) release_pages(piece);
    });
    offset += bytes.size();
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

template <class Built>
std::size_t flattened_size(const Built& built) {
  Writer measurer{nullptr};
  transfer(measurer, built);
  return measurer.offset;
}

template <class Built>
void flatten(Built built, std::byte* memory, int threads) {
  Writer writer{memory, threads};
  transfer(writer, std::as_const(built));
}

template <class Built>
Built view_flattened(const std::byte* memory) {
  Built built;
  Viewer viewer{memory};
  transfer(viewer, built);
  return built;
}

template std::size_t flattened_size(const BuiltScene&);
template std::size_t flattened_size(const ViewBuffers&);
template void flatten(BuiltScene, std::byte*, int);
template void flatten(ViewBuffers, std::byte*, int);
template BuiltScene view_flattened(const std::byte*);
template ViewBuffers view_flattened(const std::byte*);

}  // namespace mpitrace
