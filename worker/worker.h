#pragma once

#include "common/base/error.h"
#include "common/mpi/world.h"

namespace mpitrace {

// The life of every rank but the master. It reports its own failures to the master, and returns
// the status that the master gives.
ExitStatus run_worker(const World& world);

}  // namespace mpitrace
