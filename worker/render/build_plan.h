#pragma once

#include "common/base/isa.h"
#include "worker/kernel/build/build_bricks.h"

namespace mpitrace {

struct BuildPlan {
  // These three affect only speed, and change no pixel.
  Isa isa = Isa::kAuto;
  int threads = 1;
  // The built scene is expected to render this fraction of the picture, which decides how large the
  // views' buffers are worth making.
  double picture_fraction = 1;

  std::size_t max_brick_bytes = kMaxBrickBytes;
  // Only the build for one view uses this, as the budget of its caches.
  std::uint64_t cache_bytes = std::uint64_t{1} << 30U;
};

}  // namespace mpitrace
