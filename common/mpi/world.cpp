#include "common/mpi/world.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <set>

#include "common/mpi/calls.h"

namespace mpitrace {
namespace {

bool is_one_of_srun_tasks() {
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  // mpirun and Hydra start their daemons through srun.
  return tasks != nullptr && std::string_view(tasks) != "1" &&
         std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr &&
         std::getenv("MPI_LOCALNRANKS") == nullptr;
}

bool started_by_launcher() {
  return is_one_of_srun_tasks() ||
         std::ranges::any_of(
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

std::vector<CoreList> gather_bindings(MPI_Comm node, int ranks) {
  const CoreList mine = bound_cores();
  const auto my_count = static_cast<int>(mine.size());
  std::vector<int> counts(ranks);
  MPI_Allgather(&my_count, 1, MPI_INT, counts.data(), 1, MPI_INT, node);
  std::vector<int> starts(ranks);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  CoreList all(starts.back() + counts.back());
  MPI_Allgatherv(mine.data(), my_count, MPI_INT, all.data(), counts.data(), starts.data(), MPI_INT,
                 node);

  std::vector<CoreList> bindings(ranks);
  for (int i = 0; i < ranks; ++i) {
    bindings[i].assign(all.begin() + starts[i], all.begin() + starts[i] + counts[i]);
  }
  return bindings;
}

}  // namespace

World::World() : shared_(std::make_unique<Shared>()) {
  if (!started_by_launcher()) prefer_quick_lone_start();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  shared_->leaders = MPI_COMM_WORLD;
  if (!is_simulated()) find_node();
  threaded_ = provided >= MPI_THREAD_SERIALIZED && !is_simulated();
  if (provided < MPI_THREAD_FUNNELED) node_.share.threads = 1;
  // By default, a dead rank's error would end the others.
  for (MPI_Comm ranks : {MPI_COMM_WORLD, shared_->node, shared_->leaders}) {
    if (ranks != MPI_COMM_NULL) MPI_Comm_set_errhandler(ranks, MPI_ERRORS_RETURN);
  }
}

World::~World() = default;

bool World::is_stranded() const { return size_ == 1 && is_one_of_srun_tasks(); }

void World::find_node() {
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &shared_->node);
  int self = 0;
  MPI_Comm_size(shared_->node, &node_.ranks);
  MPI_Comm_rank(shared_->node, &self);
  node_.leads = self == 0;
  MPI_Comm_split(MPI_COMM_WORLD, node_.leads ? 0 : MPI_UNDEFINED, rank_, &shared_->leaders);

  const std::vector<CoreList> bindings = gather_bindings(shared_->node, node_.ranks);
  node_.share = share_cores(bindings, self, permitted_cores());
  std::set<int> cores;
  for (const CoreList& binding : bindings) cores.insert(binding.begin(), binding.end());
  node_.cores.assign(cores.begin(), cores.end());
}

void World::finalize() const {
  const std::scoped_lock lock(shared_->mutex);
  MPI_Finalize();
}

void World::abort(ExitStatus status) const {
  std::fflush(nullptr);
  // If another thread is stuck inside MPI, leaving is all that can be done.
  const auto patience = std::chrono::seconds(2);
  if (shared_->mutex.try_lock_for(patience)) MPI_Abort(MPI_COMM_WORLD, static_cast<int>(status));
  std::_Exit(static_cast<int>(status));
}

std::string World::library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace mpitrace
