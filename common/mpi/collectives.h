#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/base/uninitialized_vector.h"
#include "common/mpi/world.h"

// Collective calls over all the job's ranks. Heartbeats flow while they wait. They throw RankLost.
namespace mpitrace {

// Returns each rank's bytes, which must be under 2 GiB in all.
std::vector<std::string> all_gather(const World& world, std::string own);

// Returns the sums, element by element and modulo 2^64.
std::vector<std::uint64_t> all_sum(const World& world, std::vector<std::uint64_t> own);

// Words in one buffer, with a part for each rank. The buffer has under 2^31 of them.
struct RankParts {
  std::shared_ptr<UninitializedVector<std::uint32_t>> words;
  std::vector<int> firsts;
  std::vector<int> counts;

  std::span<const std::uint32_t> of_rank(int rank) const {
    return std::span(*words).subspan(firsts[rank], counts[rank]);
  }
};

// Sends each rank its part, and returns the parts that the ranks have sent this one.
RankParts all_to_all(const World& world, const RankParts& outgoing);

}  // namespace mpitrace
