#pragma once

#include <functional>
#include <vector>

#include "common/math/box.h"
#include "common/scene/shape_blocks.h"

namespace mpitrace {

// kModel stands for indexed triangles.
enum class ShapeClass : std::uint8_t { kSolid, kFlat, kModel };

template <class Shape>
inline constexpr ShapeClass kClassOf =
    std::is_same_v<Shape, Triangle> || std::is_same_v<Shape, Quad> || std::is_same_v<Shape, Disc>
        ? ShapeClass::kFlat
        : ShapeClass::kSolid;

// What decides where a bounded shape goes.
struct ShapePlace {
  Box box;
  ShapeId id = 0;
  ShapeClass shape_class = ShapeClass::kSolid;
};

// Returns the places of some hundreds of bounded shapes, chosen by their ids, or of all of fewer.
std::vector<ShapePlace> sample_shapes(const std::vector<ShapeBlock>& blocks);

// Deals the blocks' bounded shapes into `parts` sets of blocks, and keeps their ids. Both functions
// get a block's index. A block that is_whole() goes to part 0 as it is.
std::vector<std::vector<ShapeBlock>> split_blocks(
    std::vector<ShapeBlock> blocks, std::size_t parts, int threads,
    const std::function<bool(std::size_t)>& is_whole,
    const std::function<std::size_t(std::size_t, const ShapePlace&)>& part_of);

}  // namespace mpitrace
