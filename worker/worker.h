#pragma once

#include "common/mpi/heartbeat.h"

namespace mpitrace {

// Does all the work of a rank other than the master, up to MPI_Finalize.
ExitStatus run_worker(World& world, Heartbeat& heartbeat);

}  // namespace mpitrace
