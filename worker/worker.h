#pragma once

#include "common/mpi/rank.h"
#include "common/protocol/renderer.h"

namespace mpitrace {

// Leads a team through the pictures that it is dealt, until the master dismisses it. The renderer
// holds the job's built scene, or is null if there is none.
using TeamLead = std::function<void(Rank&, const JoinTeam&, std::unique_ptr<BlockRenderer>)>;

// The master's layer, which reads scenes and writes files, lends a worker these roles.
struct FurtherRoles {
  TeamLead lead_team;
  std::function<void(const World&, const JoinPacking&)> pack;
};

// Does all the work of a rank other than the master, up to MPI_Finalize.
ExitStatus run_worker(World& world, Heartbeat& heartbeat, const FurtherRoles& roles);

}  // namespace mpitrace
