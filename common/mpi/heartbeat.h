#pragma once

#include <memory>
#include <vector>

#include "common/mpi/world.h"

namespace mpitrace {

struct LostRank {
  int rank = 0;
  // MPI has said so. Otherwise it is only silent, and may be frozen.
  bool dead = false;

  bool operator==(const LostRank&) const = default;
};

// A thread that exchanges heartbeats between the master and each worker, however long a block
// takes. A worker whose master falls silent ends the job, and so does a master that loses a worker
// during set-up. That bounds every wait for a non-blocking collective call.
class Heartbeat {
 public:
  explicit Heartbeat(const World& world);
  ~Heartbeat();

  // Collective. All ranks take the master's worker time-out.
  void agree_on_timeout(double seconds = 0);

  // These two are the master's.
  void tolerate_losses(bool tolerate);
  // A silent rank leaves the list if it speaks again.
  std::vector<LostRank> lost() const;

  void stop();
  // After stop(), if no rank is lost: to be called until it says that no heartbeat is under way.
  bool finish_sending();

 private:
  class Thread;

  const World& world_;
  std::unique_ptr<Thread> thread_;
};

}  // namespace mpitrace
