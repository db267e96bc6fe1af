#pragma once

#include "common/mpi/heartbeat.h"
#include "common/mpi/mailbox.h"
#include "common/mpi/node_memory.h"

namespace mpitrace {

// A rank's last step before World::finalize(). If `together`, it is collective, and leaves no
// message unmatched and no window open, as MPI_Finalize demands. Otherwise a rank is lost, and
// nothing is waited for.
void shut_down(const World& world, Heartbeat& heartbeat, Mailbox& mailbox, NodeMemory& memory,
               ExitStatus status, bool together);

}  // namespace mpitrace
