#include "common/mpi/core_share.h"

#include <algorithm>
#include <map>

namespace mpitrace {

CoreShare share_cores(const std::vector<CoreList>& bindings, int self, const CoreList& permitted) {
  std::map<int, std::vector<std::size_t>> ranks_on_core;
  for (std::size_t rank = 0; rank < bindings.size(); ++rank) {
    for (const int core : bindings[rank]) ranks_on_core[core].push_back(rank);
  }

  // Cores with the fewest claimants are given out first, so that the widely shared ones can even
  // out the counts. Each goes to the claimant that has the fewest so far.
  std::multimap<std::size_t, std::vector<std::size_t>> by_claimants;
  for (const auto& [core, ranks] : ranks_on_core) by_claimants.emplace(ranks.size(), ranks);
  std::vector<int> given(bindings.size());
  for (const auto& [claimants, ranks] : by_claimants) {
    ++given[std::ranges::min(ranks, {}, [&](std::size_t rank) { return given[rank]; })];
  }

  const auto idle =
      std::ranges::count_if(permitted, [&](int core) { return !ranks_on_core.contains(core); });
  return {std::max(1, given[self]), static_cast<int>(ranks_on_core.size() + idle),
          static_cast<int>(idle)};
}

}  // namespace mpitrace
