#pragma once

#include <vector>

#include "common/mpi/heartbeat.h"
#include "common/protocol/renderer.h"

namespace mpitrace {

// Does all of rank 0's work, up to MPI_Finalize: reads the flags and the scenes, renders, and
// reports. `make_renderer` lets the master render too.
ExitStatus run_master(World& world, Heartbeat& heartbeat, const std::vector<std::string>& arguments,
                      const RendererFactory& make_renderer, const Stopwatch& since_start);

}  // namespace mpitrace
