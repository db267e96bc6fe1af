#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include "common/math/box.h"
#include "worker/kernel/vec4f.h"

namespace mpitrace {

// Boxes grow by this share of their largest coordinate, and rays' origins by the same share of
// theirs. It exceeds the rounding errors of every box test and shape test, so a box never hides a
// crossing, and pixels do not depend on the tree.
inline constexpr float kBoxPadding = 0x1p-18F;

// x, y, z and a spare.
using BoxCorner = float __attribute__((vector_size(16)));

struct FloatBox {
  static constexpr float kHuge = std::numeric_limits<float>::max();
  BoxCorner low = {kHuge, kHuge, kHuge, kHuge};
  BoxCorner high = -low;

  void add(const FloatBox& other) {
    low = low < other.low ? low : other.low;
    high = high > other.high ? high : other.high;
  }

  float half_area() const {
    const BoxCorner size = high - low;
    return size[0] * (size[1] + size[2]) + size[1] * size[2];
  }
};

class PrimRef {
 public:
  PrimRef() = default;
  PrimRef(const Box& box, Ref ref);

  const FloatBox& box() const { return box_; }
  Ref ref() const { return static_cast<Ref>(box_.low[3]) << 16U | static_cast<Ref>(box_.high[3]); }

 private:
  // The spares hold the reference's halves as whole numbers, which arithmetic passes over quickly.
  FloatBox box_;
};

struct PrimRange {
  FloatBox box;
  std::span<PrimRef> prims;
};

// Reorders two or more items into two ranges, neither empty, by the surface area heuristic.
std::pair<PrimRange, PrimRange> split_by_area(const PrimRange& range);

// The same, into equal halves. It bounds the depth where the heuristic peels off few at a time.
std::pair<PrimRange, PrimRange> split_in_half(const PrimRange& range);

PrimRange enclose(std::span<PrimRef> prims);

}  // namespace mpitrace
