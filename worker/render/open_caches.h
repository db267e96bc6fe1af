#pragma once

#include "common/base/isa.h"
#include "worker/shade/built_scene.h"

namespace mpitrace {

// The memory that a node may use for geometry, and those who share it.
struct CacheBudget {
  std::uint64_t node_bytes = 0;
  int node_ranks = 1;
  int threads = 1;
};

// Gives this rank a cache for each of the scene's packed files, from what the built scene leaves of
// the budget. Throws InputError.
void open_caches(BuiltScene& built, Isa isa, const CacheBudget& budget);

// Returns what the caches have done since the last call.
BrickCounts take_brick_counts(const BuiltScene& built);

}  // namespace mpitrace
