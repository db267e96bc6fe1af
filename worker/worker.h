#pragma once

#include "common/mpi/rank.h"
#include "common/protocol/renderer.h"

namespace mpitrace {

// Leads a team through the pictures that it is dealt, until the master dismisses it. The renderer
// holds the job's built scene, or is null if there is none.
using TeamLead = std::function<void(Rank&, const JoinTeam&, std::unique_ptr<BlockRenderer>)>;

// Does all the work of a rank other than the master, up to MPI_Finalize.
ExitStatus run_worker(World& world, Heartbeat& heartbeat, const TeamLead& lead_team);

}  // namespace mpitrace
