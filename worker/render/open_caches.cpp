#include "worker/render/open_caches.h"

#include <fmt/format.h>

#include "common/base/error.h"
#include "worker/render/flatten.h"
#include "worker/render/kernels.h"

namespace mpitrace {

void open_caches(BuiltScene& built, Isa isa, const CacheBudget& budget) {
  struct Need {
    std::size_t brick;
    std::uint64_t least;
    std::uint64_t most;
  };
  const int width = kernel_for(isa).node_width;
  // A batch's renderer is made while that of the last batch still lives.
  const int users = 2 * budget.threads;
  std::vector<Need> needs;
  std::uint64_t least = 0;
  double most = 0;
  for (std::size_t i = 0; i < built.bricks.size(); ++i) {
    const Brick& brick = built.bricks[i];
    if (brick.packed_bricks.empty()) continue;
    needs.push_back({i, BrickCache::least_bytes(brick, width, users),
                     BrickCache::most_bytes(brick, width, users)});
    least += needs.back().least;
    most += static_cast<double>(needs.back().most);
  }
  if (needs.empty()) return;

  const std::uint64_t needed = flattened_size(built) + least * budget.node_ranks;
  if (needed > budget.node_bytes) {
    throw InputError(fmt::format(
        "its packed particles need at least --memory {}M here; fewer ranks on a node need less",
        (needed >> 20U) + 1));
  }
  // A sixteenth of the rest is left to the threads' scratch space, and the rest of the process.
  const std::uint64_t spare = (budget.node_bytes - needed) / 16 * 15 / budget.node_ranks;
  for (const Need& need : needs) {
    const auto share = static_cast<std::uint64_t>(static_cast<double>(spare) * (need.most / most));
    built.caches[need.brick] =
        std::make_shared<BrickCache>(built.bricks[need.brick], width, users, need.least + share);
  }
}

BrickCounts take_brick_counts(const BuiltScene& built) {
  BrickCounts counts;
  for (const auto& [brick, cache] : built.caches) counts += cache->take_counts();
  return counts;
}

}  // namespace mpitrace
