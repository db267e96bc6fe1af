#pragma once

#include <optional>
#include <vector>

#include "common/protocol/messages.h"
#include "master/schedule/schedule.h"

namespace mpitrace {

// All that the dispatch loop needs of the ranks that render. WorkerPool implements it over MPI. No
// call waits for another rank. In a team that is dealt pictures, the leader is the "master" here.
class Transport {
 public:
  virtual ~Transport() = default;

  // Sends a block to its rank, which may be the master.
  virtual void send(const BlockAssignment& assignment) = 0;

  // Returns a WorkRequest or a FinishedStrip of the current batch, with its sender. Throws if a
  // worker has failed.
  virtual std::optional<RoutedMessage> receive() = 0;

  // Renders a little of the master's own blocks. Returns false if it has none.
  virtual bool render_on_master() = 0;

  // Makes the master one of the ranks that render, and returns its threads.
  virtual RankThreads start_master_rendering() = 0;

  // Returns the ranks to which that one deals its blocks on, if it does.
  virtual std::vector<RankThreads> members_of(int rank) const = 0;

  // Returns the ranks that have been lost since the last call.
  virtual std::vector<int> take_losses() = 0;

  // Returns whether any rank but the master is left, as of the last take_losses().
  virtual bool has_workers() const = 0;

  // Returns the number of a stop signal that any rank has received, or 0.
  virtual int stop_signal() const = 0;
};

}  // namespace mpitrace
