#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/base/platform.h"
#include "common/base/time.h"
#include "common/mpi/core_share.h"

namespace mpitrace {

inline constexpr int kMasterRank = 0;

// Ends a set-up that cannot be completed.
class RankLost : public std::runtime_error {
 public:
  RankLost() : std::runtime_error("a rank was lost during set-up") {}
};

// The node that this rank runs on.
struct Node {
  // The node is known by its first rank.
  int first_rank = 0;
  int ranks = 1;
  // This is the rank's part of the node's cores.
  CoreShare share;
  // This lists every core that any of the node's ranks is bound to.
  CoreList cores;
};

// Returns a rank's threads, given the value of --threads, or 0, and its share of the cores.
inline int threads_of_rank(int asked, int share) {
  return asked > 0 && !is_simulated() ? asked : share;
}

// The ranks that set a scene up together: the whole job, or this rank's team if each team has
// scenes of its own. On each node, the first of them builds the scene for the others there.
struct SetUpGroup {
  int ranks = 1;
  bool builds = true;
  // These are the group's ranks on this node, their share of its cores, and the cores that they
  // are bound to.
  int ranks_here = 1;
  int threads_here = 1;
  CoreList cores_here;

  bool spans_nodes() const { return ranks > ranks_here; }
  // Returns how many threads read or build here, given --threads, or 0 in its absence.
  int threads_for(int threads_per_rank) const {
    return threads_per_rank > 0 ? std::min(threads_here, threads_per_rank * ranks_here)
                                : threads_here;
  }
};

// Initializes and finalizes MPI. A process that no launcher has started is a world of one rank, and
// never initializes MPI.
class World {
 public:
  // calls.h defines this, so that mpi.h stays out of this header.
  struct MpiState;

  // The constructor is collective.
  World();
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }
  // Finds the ranks that share this node, and divides its cores among them. The call is collective
  // and blocks with the MPI lock held, which stops heartbeats. So it should directly follow a
  // non-blocking collective call, which waits for slow ranks while heartbeats flow.
  void find_node();
  // These are valid after find_node().
  const Node& node() const { return node_; }
  const SetUpGroup& group() const { return group_; }

  // Makes each team a set-up group, whose broadcasts come from its leader. The call is collective.
  void split_into_teams(int leader, int team_size);
  // Makes this rank a set-up group of its own.
  void leave_group();

  // A rank calls this every few milliseconds while it waits for a collective call or for a build.
  // In a collective call, an exception abandons the call.
  void while_waiting() const {
    if (while_waiting_) while_waiting_();
  }
  void set_while_waiting(std::function<void()> action) { while_waiting_ = std::move(action); }

  // Returns whether this process is one of several that each run alone, because the MPI library
  // cannot use srun's --mpi, or another library's mpirun has started them.
  bool is_not_joined() const { return not_joined_; }
  // Returns whether the heartbeat's thread may call MPI. MPITRACE_HEARTBEAT=off forbids it.
  bool allows_heartbeat() const { return allows_heartbeat_; }
  MpiState& mpi() const { return *mpi_; }

  // Returns whether the job must end with abort() in place of finalize(). Under Open MPI 4's
  // `mpirun --mca orte_abort_on_non_zero_status 0`, a job outlives a dead rank, but mpirun then
  // hangs unless some rank calls MPI_Abort. That is impossible after a death within MPI_Finalize.
  bool must_end_by_abort() const;

  // This must be the last call, and is collective.
  void finalize() const;

  // Returns how many seconds this rank waits before it ends the job: for an MPI call to return, or
  // for a heartbeat from a rank that the job cannot do without.
  double time_to_give_up() const;

  // Prints the error, and aborts.
  [[noreturn]] void fail(std::string_view cause, ExitStatus status = ExitStatus::kFailure) const;
  // Calls fail() for a wait that has exceeded time_to_give_up(). After a stop signal, the status is
  // kStoppedEarly.
  [[noreturn]] void give_up_waiting(std::string_view cause) const;
  // Ends all ranks with MPI_Abort, where they can no longer shut down together.
  [[noreturn]] void abort(ExitStatus status) const;

  static std::string library_version();

 private:
  void start_mpi();

  // The rank is atomic, since the watchdog may read it while MPI starts.
  std::atomic<int> rank_ = 0;
  int size_ = 1;
  bool allows_heartbeat_ = false;
  // Threads that never call MPI still need MPI_THREAD_FUNNELED.
  bool allows_render_threads_ = true;
  bool not_joined_ = false;
  Node node_;
  SetUpGroup group_;
  std::function<void()> while_waiting_;
  std::unique_ptr<MpiState> mpi_;
};

}  // namespace mpitrace
