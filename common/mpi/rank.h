#pragma once

#include <optional>

#include "common/mpi/heartbeat.h"
#include "common/mpi/mailbox.h"
#include "common/mpi/node_memory.h"

namespace mpitrace {

// A rank's means of communication, which outlast its roles.
struct Rank {
  Rank(World& its_world, Heartbeat& its_heartbeat)
      : world(its_world), heartbeat(its_heartbeat), mailbox(world, 0), memory(world) {}

  // Returns the mailbox between the master and the teams' leaders, which it opens on first use.
  Mailbox& leaders_mailbox();

  // Lets the job outlive an MPI call of this rank that never returns.
  void tolerate_hanging() const;

  // Ends the rank's communication before World::finalize(). If `together`, the call is collective,
  // and leaves no message unmatched and no window open, as MPI_Finalize demands. Otherwise a rank
  // is lost, and the call waits only briefly, for this rank's sends.
  void shut_down(ExitStatus status, bool together);

  World& world;
  Heartbeat& heartbeat;
  Mailbox mailbox;
  SharedSetUp memory;
  std::uint64_t bytes_broadcast = 0;
  // This is the number of a stop signal that another rank has told this one of, or 0.
  int peers_signal = 0;
  // This is the process's processor time when the rank was first ready to trace.
  std::optional<double> ready_cpu_s;

 private:
  std::optional<Mailbox> leaders_mailbox_;
};

}  // namespace mpitrace
