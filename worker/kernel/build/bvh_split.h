#pragma once

// Splits a range of primitives in two for the BVH build, by the surface area heuristic (SAH) with
// Wald's binning.

#include <span>
#include <utility>

#include "worker/kernel/build/prim_ref.h"

namespace mpitrace {

struct PrimRange {
  // In a long range, this is the area of the box around a sample of the primitives.
  float half_area = 0;
  std::span<PrimRef> prims;
  // No primitive has a larger half_area().
  float max_prim_area = std::numeric_limits<float>::infinity();

  static PrimRange of(std::span<PrimRef> prims);
};

// Partitions two or more of a tree's `all_prims` primitives into two ranges, neither empty, by the
// SAH.
std::pair<PrimRange, PrimRange> split_by_sah(std::span<PrimRef> prims, std::size_t all_prims,
                                             int threads);

// Partitions them into equal halves. This bounds the tree's depth where the SAH would split off
// only a few primitives at a time.
std::pair<PrimRange, PrimRange> split_at_median(std::span<PrimRef> prims);

}  // namespace mpitrace
