#pragma once

#include <vector>

#include "common/mpi/heartbeat.h"
#include "common/protocol/renderer.h"

namespace mpitrace {

// The life of rank 0, up to MPI_Finalize. `make_renderer` lets it render too.
ExitStatus run_master(World& world, Heartbeat& heartbeat, const std::vector<const char*>& arguments,
                      const RendererFactory& make_renderer, const Stopwatch& since_start);

}  // namespace mpitrace
