#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "common/base/uninitialized_vector.h"
#include "common/scene/indexed_triangles.h"
#include "common/scene/material.h"
#include "common/scene/shapes.h"

namespace mpitrace {

struct ShapeTag {
  // The shape's id is ShapeBlock::first_id plus this.
  std::uint16_t id;
  // This indexes ShapeBlock::palette.
  std::uint16_t appearance;
};

// A block's shapes of one type, in file order.
template <class Shape>
struct ShapeList {
  UninitializedVector<Shape> shapes;
  UninitializedVector<ShapeTag> tags;
};

// Some shapes with nearby ids. A block is the unit in which threads read and pack shapes, and in
// which memory is given back on the way.
struct ShapeBlock {
  // Only a block that holds nothing but indexed triangles may have more ids.
  static constexpr std::uint64_t kMaxIds = 1U << 16U;

  ShapeId first_id = 0;
  // The block spans this many ids. Some may be unused.
  std::uint64_t ids = 0;
  UninitializedVector<Appearance> palette;
  std::tuple<ShapeList<Sphere>, ShapeList<Ellipsoid>, ShapeList<Plane>, ShapeList<Disc>,
             ShapeList<Cylinder>, ShapeList<Cone>, ShapeList<Cuboid>, ShapeList<Triangle>,
             ShapeList<Quad>, ShapeList<InfiniteCylinder>>
      lists;
  IndexedTriangles indexed;

  template <class Shape>
  ShapeList<Shape>& list() {
    return std::get<ShapeList<Shape>>(lists);
  }

  template <class Shape>
  const ShapeList<Shape>& list() const {
    return std::get<ShapeList<Shape>>(lists);
  }

  // Calls visit(list) with each ShapeList.
  void for_each_list(const auto& visit) {
    std::apply([&](auto&... each) { (visit(each), ...); }, lists);
  }

  void for_each_list(const auto& visit) const {
    std::apply([&](const auto&... each) { (visit(each), ...); }, lists);
  }

  // Calls visit(shape, id, appearance), list by list. An indexed triangle comes as a Triangle.
  void for_each(const auto& visit) const {
    for_each_list([&](const auto& each) {
      for (std::size_t i = 0; i < each.shapes.size(); ++i)
        visit(each.shapes[i], first_id + each.tags[i].id, palette[each.tags[i].appearance]);
    });
    for (const IndexedTriangles::Face& face : indexed.faces)
      visit(indexed.triangle(face), first_id + face.id, palette[face.appearance]);
  }

  // Removes the shapes of one type for which remove(shape, id) is true. Returns how many they were.
  template <class Shape>
  std::size_t erase_if(const auto& remove) {
    auto& [shapes, tags] = list<Shape>();
    const std::size_t before = shapes.size();
    std::size_t kept = 0;
    for (std::size_t i = 0; i < before; ++i) {
      if (remove(shapes[i], first_id + tags[i].id)) continue;
      shapes[kept] = shapes[i];
      tags[kept++] = tags[i];
    }
    shapes.resize(kept);
    tags.resize(kept);
    return before - kept;
  }
};

// One corner of a triangle that is added to a block's IndexedTriangles.
struct Vertex {
  Vec3 point;
  Rgb colour = Rgb::grey(1);
  Uv uv{};
};

// A sequence of shapes with their appearances. Each added shape gets the next id.
class Shapes {
 public:
  std::vector<ShapeBlock> blocks;

  // Returns the number of ids that have been given out.
  ShapeId count() const { return blocks.empty() ? 0 : blocks.back().first_id + blocks.back().ids; }

  template <class Shape>
  void add(const Shape& shape, const Appearance& appearance) {
    const ShapeTag tag = next_tag(appearance);
    ShapeList<Shape>& list = blocks.back().list<Shape>();
    list.shapes.push_back(shape);
    list.tags.push_back(tag);
  }

  // Adds an indexed triangle. A vertex that equals a recent one is not stored again.
  void add(const std::array<Vertex, 3>& corners, const CornerNormals& normals,
           const Appearance& appearance);

  // Starts a new block for the next shapes, in the emptied arrays of `spare`.
  void open_block(ShapeBlock spare = {});
  // Moves a block in, and gives it the next ids.
  void append(ShapeBlock block);

  // Calls visit(shape, id, appearance), as ShapeBlock::for_each() does.
  void for_each(const auto& visit) const {
    for (const ShapeBlock& block : blocks) block.for_each(visit);
  }

  // Returns a copy of the shapes of one type, in file order within each block's list.
  template <class Shape>
  std::vector<Shape> all() const {
    std::vector<Shape> found;
    for_each([&]<class Each>(const Each& shape, ShapeId, const Appearance&) {
      if constexpr (std::is_same_v<Each, Shape>) found.push_back(shape);
    });
    return found;
  }

 private:
  // Gives out an id in the last block, which it opens if need be.
  ShapeTag next_tag(const Appearance& appearance);
  std::uint32_t vertex_index(const Vertex& vertex);

  // These direct-mapped caches hold guesses at indices into the last block's palette and points.
  std::vector<std::uint16_t> recent_appearances_;
  std::vector<std::uint32_t> recent_vertices_;
  bool last_block_is_open_ = false;
};

}  // namespace mpitrace
