#include "worker/kernel/build/split_blocks.h"

#include <map>

#include "common/base/parallel_for.h"
#include "common/base/renumbering.h"
#include "common/scene/bounds.h"

namespace mpitrace {
namespace {

using Face = IndexedTriangles::Face;

// Gives each part its own palette and vertices.
void complete_parts(const ShapeBlock& block, std::map<std::size_t, ShapeBlock>& parts) {
  Renumbering appearances(block.palette.size());
  Renumbering vertices(block.indexed.points.size());
  for (auto& [number, part] : parts) {
    part.first_id = block.first_id;
    part.ids = block.ids;
    part.for_each_list([&](auto& list) {
      for (ShapeTag& tag : list.tags) tag.appearance = appearances.number_of(tag.appearance);
    });
    for (Face& face : part.indexed.faces) {
      face.appearance = appearances.number_of(face.appearance);
      for (std::uint32_t& vertex : face.vertices) vertex = vertices.number_of(vertex);
    }
    part.palette = appearances.select(block.palette);
    part.indexed.points = vertices.select(block.indexed.points);
    part.indexed.colours = vertices.select(block.indexed.colours);
    part.indexed.uvs = vertices.select(block.indexed.uvs);
    part.indexed.extras = vertices.select(block.indexed.extras);
    appearances.clear();
    vertices.clear();
  }
}

std::map<std::size_t, ShapeBlock> split_block(const ShapeBlock& block, std::size_t index,
                                              const auto& part_of) {
  std::map<std::size_t, ShapeBlock> parts;
  block.for_each_list([&]<class Shape>(const ShapeList<Shape>& list) {
    if constexpr (Bounded<Shape>) {
      for (std::size_t i = 0; i < list.shapes.size(); ++i) {
        const ShapePlace place{bounds(list.shapes[i]), block.first_id + list.tags[i].id,
                               kClassOf<Shape>};
        ShapeBlock& part = parts[part_of(index, place)];
        part.list<Shape>().shapes.push_back(list.shapes[i]);
        part.list<Shape>().tags.push_back(list.tags[i]);
      }
    }
  });
  const IndexedTriangles& indexed = block.indexed;
  for (std::size_t i = 0; i < indexed.faces.size(); ++i) {
    const Face& face = indexed.faces[i];
    IndexedTriangles& part = parts[part_of(index, {bounds(indexed.triangle(face)),
                                                   block.first_id + face.id, ShapeClass::kModel})]
                                 .indexed;
    part.faces.push_back(face);
    part.normal_sets.resize(indexed.normal_sets.size());
    for (std::size_t set = 0; set < indexed.normal_sets.size(); ++set) {
      if (!indexed.normal_sets[set].empty())
        part.normal_sets[set].push_back(indexed.normal_sets[set][i]);
    }
  }
  complete_parts(block, parts);
  return parts;
}

// Calls visit(index) for the elements, which are sorted by id, whose ids in the scene are multiples
// of `stride`.
void for_each_multiple(const auto& elements, ShapeId first_id, ShapeId stride, const auto& visit) {
  const auto id_of = [&](const auto& element) { return first_id + element.id; };
  for (auto at = elements.begin(); at != elements.end();) {
    const ShapeId id = id_of(*at);
    if (id % stride == 0) visit(at - elements.begin());
    at = std::ranges::lower_bound(at, elements.end(), (id / stride + 1) * stride, {}, id_of);
  }
}

std::vector<ShapePlace> sample_by_stride(const std::vector<ShapeBlock>& blocks, ShapeId stride) {
  std::vector<ShapePlace> sample;
  for (const ShapeBlock& block : blocks) {
    block.for_each_list([&]<class Shape>(const ShapeList<Shape>& list) {
      if constexpr (Bounded<Shape>) {
        for_each_multiple(list.tags, block.first_id, stride, [&](std::size_t i) {
          sample.push_back(
              {bounds(list.shapes[i]), block.first_id + list.tags[i].id, kClassOf<Shape>});
        });
      }
    });
    for_each_multiple(block.indexed.faces, block.first_id, stride, [&](std::size_t i) {
      const Face& face = block.indexed.faces[i];
      sample.push_back(
          {bounds(block.indexed.triangle(face)), block.first_id + face.id, ShapeClass::kModel});
    });
  }
  std::ranges::sort(sample, {}, &ShapePlace::id);
  return sample;
}

}  // namespace

std::vector<ShapePlace> sample_shapes(const std::vector<ShapeBlock>& blocks) {
  constexpr ShapeId kSamples = 512;
  ShapeId count = 0;
  for (const ShapeBlock& block : blocks) {
    count += block.indexed.faces.size();
    block.for_each_list([&](const auto& list) { count += list.shapes.size(); });
  }
  // An odd stride meets both of two kinds of shape that alternate. The ids may have gaps that line
  // up with it.
  for (ShapeId stride = count / kSamples;; stride /= 2) {
    std::vector<ShapePlace> sample = sample_by_stride(blocks, stride | 1U);
    if (sample.size() >= kSamples / 8 || stride <= 1) return sample;
  }
}

std::vector<std::vector<ShapeBlock>> split_blocks(
    std::vector<ShapeBlock> blocks, std::size_t parts, int threads,
    const std::function<bool(std::size_t)>& is_whole,
    const std::function<std::size_t(std::size_t, const ShapePlace&)>& part_of) {
  std::vector<std::map<std::size_t, ShapeBlock>> split(blocks.size());
  parallel_for(threads, blocks.size(), 4, [&](std::size_t i) {
    ShapeBlock block = std::move(blocks[i]);
    if (is_whole(i)) {
      split[i][0] = std::move(block);
    } else {
      split[i] = split_block(block, i, part_of);
    }
  });
  std::vector<std::vector<ShapeBlock>> sets(parts);
  for (std::map<std::size_t, ShapeBlock>& pieces : split) {
    for (auto& [part, block] : pieces) sets[part].push_back(std::move(block));
  }
  return sets;
}

}  // namespace mpitrace
