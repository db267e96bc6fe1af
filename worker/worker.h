#pragma once

#include "common/mpi/lifeline.h"

namespace mpitrace {

// The life of every rank but the master, up to MPI_Finalize.
ExitStatus run_worker(const World& world, Lifeline& lifeline);

}  // namespace mpitrace
