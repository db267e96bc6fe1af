#pragma once

#include "common/base/error.h"
#include "common/base/time.h"
#include "common/mpi/world.h"
#include "common/protocol/block_renderer.h"

namespace mpitrace {

// The life of rank 0. It prints any rank's failure, and gives all ranks the status that it returns.
ExitStatus run_master(const World& world, int argument_count, const char* const* arguments,
                      const RendererFactory& make_renderer, const Stopwatch& since_start);

}  // namespace mpitrace
