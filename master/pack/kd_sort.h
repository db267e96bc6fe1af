#pragma once

#include "common/scene/particles/rows.h"

namespace mpitrace {

// Returns how many particles a brick holds at most, in a file of so many.
std::uint32_t brick_capacity(std::uint64_t particles);

inline std::uint64_t bricks_for(std::uint64_t rows, std::uint32_t capacity) {
  return (rows + capacity - 1) / capacity;
}

// Sorts a bucket's rows into bricks_for() bricks, and each brick's into the order that kd_split()
// describes. The result does not depend on the order that they had. Returns the bricks' sizes.
std::vector<std::uint32_t> sort_into_bricks(std::span<Value> values, std::size_t width,
                                            std::uint32_t capacity);

}  // namespace mpitrace
