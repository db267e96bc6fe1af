#pragma once

#include "common/mpi/heartbeat.h"

namespace mpitrace {

// The life of every rank but the master, up to MPI_Finalize.
ExitStatus run_worker(World& world, Heartbeat& heartbeat);

}  // namespace mpitrace
