#pragma once

#include <vector>

#include "common/mpi/lifeline.h"
#include "common/protocol/renderer.h"

namespace mpitrace {

// The life of rank 0, up to MPI_Finalize. `make_renderer` lets it render too.
ExitStatus run_master(const World& world, Lifeline& lifeline,
                      const std::vector<const char*>& arguments,
                      const RendererFactory& make_renderer, const Stopwatch& since_start);

}  // namespace mpitrace
