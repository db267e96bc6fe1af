#include "common/scene/shape_blocks.h"

#include <bit>

namespace mpitrace {
namespace {

template <class Value>
auto words_of(const Value& value) {
  return std::bit_cast<std::array<std::uint64_t, sizeof value / sizeof(std::uint64_t)>>(value);
}

// Returns the words' slot in a cache of 2^kBits, by Fibonacci hashing.
template <unsigned kBits, class Words, class Index>
Index& slot_of(const Words& words, std::vector<Index>& cache) {
  if (cache.empty()) cache.resize(std::size_t{1} << kBits);
  std::uint64_t hash = 0;
  for (const std::uint64_t word : words) hash = (std::rotl(hash, 29) ^ word) * 0x9e3779b97f4a7c15U;
  return cache[hash >> (64 - kBits)];
}

// Appends to an optional array that should have had `size` elements. It stays empty while all its
// values would be `plain`.
template <class Value>
void append_optional(UninitializedVector<Value>& values, std::size_t size, const Value& value,
                     bool is_plain, const Value& plain) {
  if (values.empty() && is_plain) return;
  values.resize(size, plain);
  values.push_back(value);
}

}  // namespace

ShapeTag Shapes::next_tag(const Appearance& appearance) {
  if (!last_block_is_open_ || blocks.back().ids == ShapeBlock::kMaxIds) open_block();
  ShapeBlock& block = blocks.back();
  // Reading two freshly written floats as one word would stall the processor.
  const auto bits = [](float value) -> std::uint64_t {
    return std::bit_cast<std::uint32_t>(value);
  };
  const auto& [red, green, blue] = appearance.colour;
  const std::uint64_t key = bits(red) ^ bits(green) << 11U ^ bits(blue) << 22U ^
                            std::uint64_t{appearance.material} << 40U;
  std::uint16_t& index = slot_of<12>(std::array{key}, recent_appearances_);
  if (index >= block.palette.size() || block.palette[index].colour != appearance.colour ||
      block.palette[index].material != appearance.material) {
    index = block.palette.size();
    block.palette.push_back(appearance);
  }
  return {static_cast<std::uint16_t>(block.ids++), index};
}

std::uint32_t Shapes::vertex_index(const Vertex& vertex) {
  IndexedTriangles& indexed = blocks.back().indexed;
  const Vertex plain;
  std::uint32_t& index = slot_of<16>(words_of(vertex.point), recent_vertices_);
  if (index < indexed.points.size() && indexed.points[index] == vertex.point &&
      (indexed.colours.empty() ? plain.colour : indexed.colours[index]) == vertex.colour &&
      words_of(indexed.uvs.empty() ? plain.uv : indexed.uvs[index]) == words_of(vertex.uv))
    return index;
  index = indexed.points.size();
  indexed.points.push_back(vertex.point);
  append_optional(indexed.colours, index, vertex.colour, vertex.colour == plain.colour,
                  plain.colour);
  append_optional(indexed.uvs, index, vertex.uv, std::isnan(vertex.uv.u), plain.uv);
  return index;
}

void Shapes::add(const std::array<Vertex, 3>& corners, const CornerNormals& normals,
                 const Appearance& appearance) {
  const ShapeTag tag = next_tag(appearance);
  IndexedTriangles& indexed = blocks.back().indexed;
  append_optional(indexed.normal_sets[0], indexed.faces.size(), normals, normals == CornerNormals{},
                  {});
  indexed.faces.push_back(
      {{vertex_index(corners[0]), vertex_index(corners[1]), vertex_index(corners[2])},
       tag.id,
       tag.appearance});
}

void Shapes::open_block(ShapeBlock spare) {
  const auto clear = [](auto&... arrays) { (arrays.clear(), ...); };
  IndexedTriangles& indexed = spare.indexed;
  clear(spare.palette, indexed.points, indexed.colours, indexed.uvs, indexed.extras, indexed.faces,
        indexed.normal_sets[0]);
  spare.for_each_list([&](auto& list) { clear(list.shapes, list.tags); });
  spare.ids = 0;
  append(std::move(spare));
  last_block_is_open_ = true;
}

void Shapes::append(ShapeBlock block) {
  block.first_id = count();
  blocks.push_back(std::move(block));
  last_block_is_open_ = false;
}

}  // namespace mpitrace
