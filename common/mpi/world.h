#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/base/time.h"
#include "common/mpi/core_share.h"

namespace mpitrace {

inline constexpr int kMasterRank = 0;

// The node that this rank runs on. Its first rank is its leader; the master is always a leader.
struct Node {
  bool leads = true;
  int ranks = 1;
  // `share` is this rank's part of the cores. `cores` lists all that any of the node's ranks is
  // bound to.
  CoreShare share;
  CoreList cores;
};

// Initializes and finalizes MPI. A process that no launcher has started is a world of one rank, and
// never calls MPI.
class World {
 public:
  struct Shared;

  // The constructor is collective.
  World();
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }
  // Finds the ranks that share this node. The call is collective and blocks, so the ranks should
  // have just synchronized in a non-blocking call.
  void find_node();
  // The result is valid after find_node().
  const Node& node() const { return node_; }

  // Returns whether srun has started several tasks, which MPI cannot join into one job.
  bool is_not_joined() const { return not_joined_; }
  // Returns whether a second thread may call MPI.
  bool is_threaded() const { return threaded_; }
  Shared& shared() const { return *shared_; }

  // Open MPI 4's mpirun, when told to outlive a rank, ends after a death only if some rank calls
  // MPI_Abort. None can once MPI_Finalize has begun, so such a job never begins it.
  bool must_end_by_abort() const;

  // This must be the last call, and is collective.
  void finalize() const;

  // Returns the seconds after which this rank ends the job, if a wait has no other end.
  double time_to_give_up() const;

  // Prints the error, and aborts.
  [[noreturn]] void fail(std::string_view cause, ExitStatus status = ExitStatus::kFailure) const;
  // Fails when a wait has exceeded time_to_give_up(). After a signal to stop, the status is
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
  bool threaded_ = false;
  bool allows_threads_ = true;
  bool not_joined_ = false;
  Node node_;
  std::unique_ptr<Shared> shared_;
};

}  // namespace mpitrace
