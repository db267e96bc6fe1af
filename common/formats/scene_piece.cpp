#include "common/formats/scene_piece.h"

#include "common/formats/limits.h"

namespace mpitrace {
namespace {

// Returns a copy without spare capacity.
ShapeBlock compact_copy(const ShapeBlock& block) {
  const auto copy_array = [](const auto& from, auto& to) {
    to.resize(from.size());
    populate_pages(std::as_bytes(std::span(to)));
    std::ranges::copy(from, to.begin());
  };
  ShapeBlock copy{block.first_id, block.ids, block.palette, {}, block.indexed};
  copy.for_each_list([&]<class Shape>(ShapeList<Shape>& list) {
    copy_array(block.list<Shape>().shapes, list.shapes);
    copy_array(block.list<Shape>().tags, list.tags);
  });
  return copy;
}

}  // namespace

ScenePiece::ScenePiece(const ReadOptions& options, std::string_view text, ShapeBlock& scratch)
    : context(options), text_(text) {
  context.is_piece = true;
  context.sources.places.add(text, 0, {.line = 0}, Places::Lifetime::kLasting);
  context.builder.scene.open_block(std::exchange(scratch, {}));
}

bool ScenePiece::finish(ShapeBlock& scratch) {
  std::vector<ShapeBlock>& blocks = context.builder.scene.blocks;
  const bool is_usable = !context.diagnostics.has_errors() && !context.diagnostics.drops_warnings();
  std::vector<ShapeBlock> copies;
  for (const ShapeBlock& block : blocks) {
    if (is_usable && block.ids > 0) copies.push_back(compact_copy(block));
  }
  scratch = std::move(blocks[0]);
  blocks = std::move(copies);
  return is_usable;
}

bool ScenePiece::fits_in(const ReadContext& whole) const {
  return whole.builder.scene.count() + context.builder.scene.count() <= kMaxShapes;
}

void ScenePiece::merge_into(ReadContext& whole, std::span<const std::uint32_t> materials) {
  whole.diagnostics.add_warnings(context.diagnostics);
  Scene& scene = whole.builder.scene;
  const ShapeId first = scene.count();
  bool keeps_numbers = true;
  for (std::size_t i = 0; i < materials.size(); ++i) keeps_numbers &= materials[i] == i;
  for (ShapeBlock& block : context.builder.scene.blocks) {
    if (!keeps_numbers) {
      for (Appearance& each : block.palette) each.material = materials[each.material];
    }
    scene.append(std::move(block));
  }
  for (const IdRange& object : context.builder.scene.compound_objects)
    scene.compound_objects.push_back({first + object.first, first + object.end});
  if (!whole.options.check) return;

  SourceMap& source_map = whole.builder.source_map;
  const FileLine start = whole.sources.places.line_of(text_);
  for (const FileLine& each : context.builder.source_map.shapes)
    source_map.shapes.push_back({start.file, start.line + each.line});
  for (SourceMap::Polyhedron& solid : context.builder.source_map.polyhedra) {
    solid.id += first;
    solid.appearance.material = materials[solid.appearance.material];
    source_map.polyhedra.push_back(std::move(solid));
  }
}

}  // namespace mpitrace
