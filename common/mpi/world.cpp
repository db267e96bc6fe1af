#include "common/mpi/world.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <numeric>
#include <set>

#include "common/mpi/calls.h"
#include "common/mpi/launcher.h"

namespace mpitrace {
namespace {

using Phase = World::MpiState::Phase;

// Open MPI ends the process in MPI_Init if it has no component for SLURM's PMI, so ask it first.
// Other libraries either join the tasks, or leave each one alone.
bool may_start_under_srun_without_pmix() {
#ifdef OPEN_MPI
  int provided = 0;
  // The tool interface is not finalized, since that would unload what MPI_Init needs.
  if (MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided) != MPI_SUCCESS) return true;
  const auto has_component = [](const char* name) {
    int index = 0;
    return MPI_T_category_get_index(name, &index) == MPI_SUCCESS;
  };
  return has_component("opal_pmix_s1") || has_component("opal_pmix_cray") ||
         (has_component("opal_pmix_s2") && std::getenv("PMI_FD") != nullptr);
#else
  return true;
#endif
}

// The heartbeat calls MPI from a second thread, though never at the same time as the first.
int thread_level_to_request() {
  const char* heartbeat = std::getenv("MPITRACE_HEARTBEAT");
  if (is_simulated() || (heartbeat != nullptr && std::string_view(heartbeat) == "off"))
    return MPI_THREAD_FUNNELED;
  return mishandles_serialized_threads(World::library_version()) ? MPI_THREAD_MULTIPLE
                                                                 : MPI_THREAD_SERIALIZED;
}

std::vector<CoreList> gather_bindings(MPI_Comm node, int ranks) {
  const CoreList mine = bound_cores();
  const auto my_count = static_cast<int>(mine.size());
  std::vector<int> counts(ranks);
  require(MPI_Allgather(&my_count, 1, MPI_INT, counts.data(), 1, MPI_INT, node));
  std::vector<int> starts(ranks);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  CoreList all(starts.back() + counts.back());
  require(MPI_Allgatherv(mine.data(), my_count, MPI_INT, all.data(), counts.data(), starts.data(),
                         MPI_INT, node));

  std::vector<CoreList> bindings(ranks);
  for (int i = 0; i < ranks; ++i) {
    bindings[i].assign(all.begin() + starts[i], all.begin() + starts[i] + counts[i]);
  }
  return bindings;
}

CoreList union_of(const std::vector<CoreList>& bindings) {
  std::set<int> cores;
  for (const CoreList& binding : bindings) cores.insert(binding.begin(), binding.end());
  return {cores.begin(), cores.end()};
}

}  // namespace

World::World() : mpi_(std::make_unique<MpiState>()) {
  const Launcher launcher = is_simulated() ? Launcher::kMpi : find_launcher(std::getenv);
  if (launcher == Launcher::kNone) return;
  if (launcher != Launcher::kSrunWithoutPmix || may_start_under_srun_without_pmix()) start_mpi();
  not_joined_ =
      size_ == 1 && (launcher != Launcher::kMpi || has_mpirun_started_several(std::getenv));
}

World::~World() = default;

void World::start_mpi() {
  mpi_->phase = Phase::kInitializing;
  if (!is_simulated()) mpi_->watchdog.emplace(*this, mpi_->mutex);
  const std::scoped_lock lock(mpi_->mutex);
  const int requested = thread_level_to_request();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, requested, &provided);
  // By default, a dead rank's error would end the others. New communicators inherit this.
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  rank_ = rank;
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  mpi_->timeouts.set_ranks(size_);
  allows_heartbeat_ = std::min(requested, provided) >= MPI_THREAD_SERIALIZED;
  allows_render_threads_ = provided >= MPI_THREAD_FUNNELED;
  mpi_->phase = Phase::kRunning;
}

void World::find_node() {
  int self = 0;
  std::vector<CoreList> bindings = {bound_cores()};
  group_.ranks = size_;
  node_.first_rank = rank_;
  if (size_ > 1) {
    const std::scoped_lock lock(mpi_->mutex);
    MPI_Comm& node = mpi_->node;
    require(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node));
    MPI_Comm_size(node, &group_.ranks_here);
    node_.ranks = group_.ranks_here;
    MPI_Comm_rank(node, &self);
    group_.builds = self == 0;
    require(
        MPI_Comm_split(MPI_COMM_WORLD, group_.builds ? 0 : MPI_UNDEFINED, rank_, &mpi_->builders));
    require(MPI_Bcast(&node_.first_rank, 1, MPI_INT, 0, node));
    if (!is_simulated()) bindings = gather_bindings(node, group_.ranks_here);
  }
  // A simulated rank has one core, and builds on that one alone.
  if (is_simulated()) return;
  node_.share = share_cores(bindings, self, permitted_cores());
  if (!allows_render_threads_) node_.share.threads = 1;
  group_.cores_here = node_.cores = union_of(bindings);
  group_.threads_here = static_cast<int>(node_.cores.size());
}

void World::split_into_teams(int leader, int team_size) {
  // The blocking calls stop heartbeats, so this one first waits for slow ranks.
  maxima_of<1>(*this, MPI_COMM_WORLD, {});
  const std::scoped_lock lock(mpi_->mutex);
  MPI_Comm& node = mpi_->node;
  require(MPI_Comm_split(node, leader, rank_, &node));
  int self = 0;
  MPI_Comm_size(node, &group_.ranks_here);
  MPI_Comm_rank(node, &self);
  group_.ranks = team_size;
  group_.builds = self == 0;
  require(MPI_Comm_split(MPI_COMM_WORLD, group_.builds ? leader : MPI_UNDEFINED,
                         rank() == leader ? -1 : rank(), &mpi_->builders));
  if (is_simulated()) return;
  group_.cores_here = union_of(gather_bindings(node, group_.ranks_here));
  require(MPI_Allreduce(&node_.share.threads, &group_.threads_here, 1, MPI_INT, MPI_SUM, node));
  group_.threads_here = std::min(group_.threads_here, static_cast<int>(group_.cores_here.size()));
}

void World::leave_group() {
  group_ = {.threads_here = node_.share.threads, .cores_here = bound_cores()};
}

bool World::must_end_by_abort() const {
  const char* aborts = std::getenv("OMPI_MCA_orte_abort_on_non_zero_status");
  const std::set<std::string_view> no = {"0", "false", "no"};
  return size_ > 1 && aborts != nullptr && no.contains(aborts) &&
         library_version().starts_with("Open MPI v4");
}

void World::finalize() const {
  if (mpi_->phase != Phase::kRunning) return;
  const std::scoped_lock lock(mpi_->mutex);
  mpi_->phase = Phase::kFinalizing;
  MPI_Finalize();
}

double World::time_to_give_up() const {
  // The largest jobs take minutes to start.
  constexpr double kLongestStart = 900;
  // The master knows more about the cause, so workers wait this much longer for its message.
  constexpr double kMastersLead = 2;
  const Timeouts& timeouts = mpi_->timeouts;
  if (mpi_->phase == Phase::kInitializing && !timeouts.is_stopping()) return kLongestStart;
  return std::max(timeouts.time_to_lose_worker(), timeouts.longest_healthy_call()) +
         (rank_ == kMasterRank ? 0 : kMastersLead);
}

void World::give_up_waiting(std::string_view cause) const {
  fail(cause, mpi_->timeouts.is_stopping() ? ExitStatus::kStoppedEarly : ExitStatus::kFailure);
}

void World::fail(std::string_view cause, ExitStatus status) const {
  const auto length = static_cast<int>(cause.size());
  if (mpi_->phase == Phase::kRunning) {
    std::fprintf(stderr, "mpitrace: error: rank %d: %.*s\n", rank(), length, cause.data());
  } else {
    std::fprintf(stderr, "mpitrace: error: %.*s\n", length, cause.data());
  }
  abort(status);
}

void World::abort(ExitStatus status) const {
  // MPI_Abort can hang too.
  constexpr unsigned kLongestAbort = 10;
  static std::atomic<int> exit_status;
  exit_status = static_cast<int>(status);
  std::signal(SIGALRM, [](int) { std::_Exit(exit_status); });
  alarm(kLongestAbort);
  std::fflush(nullptr);
  // Only MPI_Abort makes every launcher end a frozen rank. So it is called even if a thread that is
  // stuck inside MPI keeps the lock. The phase is read again, since MPI_Finalize may have begun
  // during the wait.
  if (mpi_->phase == Phase::kRunning) mpi_->mutex.try_lock_for(std::chrono::seconds(1));
  if (mpi_->phase == Phase::kRunning) MPI_Abort(MPI_COMM_WORLD, exit_status);
  std::_Exit(exit_status);
}

std::string World::library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace mpitrace
