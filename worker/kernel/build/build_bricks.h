#pragma once

#include <vector>

#include "worker/kernel/brick.h"
#include "worker/kernel/build/pack_shapes.h"

namespace mpitrace {

// A Ref can address a little more than this.
inline constexpr std::size_t kMaxBrickBytes = 0xf000'0000;

struct BrickOptions {
  int node_width = 0;
  int threads = 1;
  std::size_t max_bytes = kMaxBrickBytes;
  MaterialSet patterned{};
  MaterialSet single_sided{};
  MaterialSet transparent{};
};

// Appends bricks that hold the blocks' bounded shapes, if there are any. Shapes that are too many
// for one brick are split by a k-d tree.
void build_bricks(std::vector<ShapeBlock> blocks, const KernelSpace& space,
                  const BrickOptions& options, std::vector<Brick>& bricks);

}  // namespace mpitrace
