#pragma once

// Splits a range of primitives in two for the BVH build, by the surface area heuristic (SAH) with
// Wald's binning.

#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include "common/math/box.h"
#include "worker/kernel/vec4f.h"

namespace mpitrace {

// Boxes are padded by this fraction of their largest coordinate, and rays' origins by the same
// fraction of theirs. The padding exceeds the rounding errors of every box test and shape test, so
// a box never hides a hit, and pixels do not depend on the tree.
inline constexpr float kBoxPadding = 0x1p-18F;

// A SIMD vector of x, y, z and a spare element.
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

// A primitive reference: a padded box, and the Ref of the shape or instance in it.
class PrimRef {
 public:
  PrimRef() = default;
  PrimRef(const Box& box, Ref ref);

  const FloatBox& box() const { return box_; }
  Ref ref() const { return static_cast<Ref>(box_.low[3]) << 16U | static_cast<Ref>(box_.high[3]); }

 private:
  // The corners' spare elements hold the Ref's two halves, converted to floats. Raw bits could be
  // denormals, which would slow the arithmetic on the corners.
  FloatBox box_;
};

struct PrimRange {
  FloatBox box;
  std::span<PrimRef> prims;
};

// Partitions two or more primitives into two ranges, neither empty, by the SAH.
std::pair<PrimRange, PrimRange> split_by_sah(const PrimRange& range);

// Partitions them into equal halves. This bounds the tree's depth where the SAH would split off
// only a few primitives at a time.
std::pair<PrimRange, PrimRange> split_at_median(const PrimRange& range);

PrimRange enclose(std::span<PrimRef> prims);

}  // namespace mpitrace
