#include "common/mpi/collectives.h"

#include <numeric>

#include "common/mpi/calls.h"

namespace mpitrace {
namespace {

std::vector<int> firsts_of(const std::vector<int>& counts) {
  if (std::reduce(counts.begin(), counts.end(), std::int64_t{0}) > INT32_MAX)
    throw std::runtime_error("the ranks have more to exchange at once than MPI can count");
  std::vector<int> firsts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), firsts.begin(), 0);
  return firsts;
}

}  // namespace

std::vector<std::uint64_t> all_sum(const World& world, std::vector<std::uint64_t> own) {
  if (world.size() == 1) return own;
  const auto values = std::make_shared<std::vector<std::uint64_t>>(std::move(own));
  std::uint64_t* const sums = values->data();
  run_collective(world, values, [&](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, sums, static_cast<int>(values->size()), MPI_UINT64_T,
                          MPI_SUM, MPI_COMM_WORLD, request);
  });
  return std::move(*values);
}

std::vector<std::string> all_gather(const World& world, std::string own) {
  if (world.size() == 1) return {std::move(own)};
  struct Buffers {
    std::string own;
    std::vector<int> counts{};
    std::vector<int> firsts{};
    std::string all{};
  };
  std::vector<std::uint64_t> sizes(world.size());
  sizes[world.rank()] = own.size();
  const auto buffers = std::make_shared<Buffers>(Buffers{std::move(own)});
  for (const std::uint64_t size : all_sum(world, std::move(sizes)))
    buffers->counts.push_back(static_cast<int>(std::min<std::uint64_t>(size, INT32_MAX)));
  buffers->firsts = firsts_of(buffers->counts);
  buffers->all.resize(buffers->firsts.back() + buffers->counts.back());
  run_collective(world, buffers, [&](MPI_Request* request) {
    return MPI_Iallgatherv(buffers->own.data(), buffers->counts[world.rank()], MPI_BYTE,
                           buffers->all.data(), buffers->counts.data(), buffers->firsts.data(),
                           MPI_BYTE, MPI_COMM_WORLD, request);
  });
  std::vector<std::string> parts(world.size());
  for (int rank = 0; rank < world.size(); ++rank)
    parts[rank] = buffers->all.substr(buffers->firsts[rank], buffers->counts[rank]);
  return parts;
}

RankParts all_to_all(const World& world, const RankParts& outgoing) {
  if (world.size() == 1) return outgoing;
  const auto both = std::make_shared<std::pair<RankParts, RankParts>>(outgoing, RankParts{});
  RankParts& out = both->first;
  RankParts& in = both->second;
  in.counts.resize(world.size());
  run_collective(world, both, [&](MPI_Request* request) {
    return MPI_Ialltoall(out.counts.data(), 1, MPI_INT, in.counts.data(), 1, MPI_INT,
                         MPI_COMM_WORLD, request);
  });
  in.firsts = firsts_of(in.counts);
  // Some libraries take two null buffers for one and the same, so this has a word to spare.
  in.words =
      std::make_shared<UninitializedVector<std::uint32_t>>(in.firsts.back() + in.counts.back() + 1);
  run_collective(world, both, [&](MPI_Request* request) {
    return MPI_Ialltoallv(out.words->data(), out.counts.data(), out.firsts.data(), MPI_UINT32_T,
                          in.words->data(), in.counts.data(), in.firsts.data(), MPI_UINT32_T,
                          MPI_COMM_WORLD, request);
  });
  return std::move(in);
}

}  // namespace mpitrace
