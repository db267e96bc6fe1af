#pragma once

#include "common/formats/particles/position_block.h"

namespace mpitrace {

// A convex bound on some positions, from which any view of them can be framed. It is their support
// function, sampled in the 98 directions of whole numbers whose largest magnitude is 2.
struct Outline {
  Outline() { supports.fill(std::numeric_limits<float>::lowest()); }

  // Adds the rows whose flag is set, or all if there are no flags.
  void add(const RowSpan& rows, std::span<const std::uint8_t> flags = {});
  void add(const Outline& other);
  void shift(Vec3 offset);
  // Returns false only if no position within the box would change the outline.
  bool may_grow_by(const PositionBox& box) const;

  bool empty() const { return supports[0] == std::numeric_limits<float>::lowest(); }
  // Returns whether all the directions have a support, or none has.
  bool is_whole() const;
  // Returns a bound on the positions' dot products with `direction`, which is exact along the axes.
  double reach(Vec3 direction) const;

  // The index is 25 (x + 2) + 5 (y + 2) + z + 2 for the direction x, y, z.
  std::array<float, 125> supports{};
};

}  // namespace mpitrace
