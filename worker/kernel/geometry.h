#pragma once

#include "common/base/table.h"
#include "worker/kernel/bvh.h"
#include "worker/kernel/row.h"

namespace mpitrace {

// The row before each shape's record: its colour, and the bits of its material's number.
inline constexpr int kPaintRow = -1;

// The scene's shapes as the kernel wants them.
struct Geometry {
  Table<Row> rows;
  Bvh bvh;
  Table<Ref> unbounded;
  // Bit k is set if the BVH holds a shape of kind k.
  unsigned bounded_kinds = 0;
};

}  // namespace mpitrace
