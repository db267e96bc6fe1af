#include "common/mpi/world.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

namespace mpitrace {
namespace {

bool started_by_launcher() {
  return std::ranges::any_of(
      std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PMI_FD", "FLUX_JOB_ID"},
      [](const char* name) { return std::getenv(name) != nullptr; });
}

// Left alone, Open MPI starts a daemon for a lone rank, which needs ssh, and looks for networks
// and devices, which takes longer than a small render. The user's own settings win.
void prefer_quick_lone_start() {
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
}

CoreShare share_node_cores() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int neighbours = 0;
  int self = 0;
  MPI_Comm_size(node, &neighbours);
  MPI_Comm_rank(node, &self);

  const CoreList mine = bound_cores();
  const auto my_count = static_cast<int>(mine.size());
  std::vector<int> counts(neighbours);
  MPI_Allgather(&my_count, 1, MPI_INT, counts.data(), 1, MPI_INT, node);
  std::vector<int> starts(neighbours);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  CoreList all(starts.back() + counts.back());
  MPI_Allgatherv(mine.data(), my_count, MPI_INT, all.data(), counts.data(), starts.data(), MPI_INT,
                 node);
  MPI_Comm_free(&node);

  std::vector<CoreList> bindings(neighbours);
  for (int i = 0; i < neighbours; ++i) {
    bindings[i].assign(all.begin() + starts[i], all.begin() + starts[i] + counts[i]);
  }
  return share_cores(bindings, self, permitted_cores());
}

}  // namespace

World::World() {
  if (!started_by_launcher()) prefer_quick_lone_start();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  cores_ = share_node_cores();
  if (provided < MPI_THREAD_FUNNELED) cores_.threads = 1;
}

World::~World() { MPI_Finalize(); }

std::string World::library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

void World::abort(ExitStatus status) {
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(status));
  std::_Exit(static_cast<int>(status));
}

}  // namespace mpitrace
