#pragma once

#include <memory>
#include <vector>

#include "common/mpi/failure_detector.h"
#include "common/mpi/world.h"

namespace mpitrace {

// A thread that exchanges heartbeats between the master and each worker, however long a block
// takes. A worker whose master falls silent ends the job, and so does a master that loses a worker
// during set-up. That bounds every wait for a non-blocking collective call.
class Heartbeat {
 public:
  explicit Heartbeat(const World& world);
  ~Heartbeat();

  // Gives all ranks the master's worker time-out. The call is collective, and workers pass nothing.
  void agree_on_timeout(double seconds = 0);

  // After these, a team's heartbeats go through its leader. The master and the leader call the
  // first, with the team's ranks from the leader on, and each other member calls the second.
  void watch_team(std::span<const int> ranks);
  void follow(int leader);

  // While the master tolerates losses, it lists lost workers in lost() and does not end the job.
  void tolerate_losses(bool tolerate);
  // A leader always lists its lost members. A silent rank leaves the list if its heartbeats resume.
  std::vector<LostRank> lost() const;

  // Ends the regular heartbeats. A loss then no longer ends the job.
  void stop();
  // Returns true once no heartbeat is in flight. After stop(), if no rank is lost, every rank must
  // poll this before MPI_Finalize.
  bool finish_sending();

 private:
  class Thread;

  const World& world_;
  std::unique_ptr<Thread> thread_;
};

}  // namespace mpitrace
