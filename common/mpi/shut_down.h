#pragma once

#include "common/mpi/heartbeat.h"
#include "common/mpi/mailbox.h"
#include "common/mpi/node_memory.h"

namespace mpitrace {

// Ends a rank's communication before World::finalize(). If `together`, the call is collective, and
// leaves no message unmatched and no window open, as MPI_Finalize demands. Otherwise a rank is
// lost, and the call waits only briefly, for this rank's sends.
void shut_down(const World& world, Heartbeat& heartbeat, Mailbox& mailbox, NodeMemory& memory,
               ExitStatus status, bool together);

}  // namespace mpitrace
