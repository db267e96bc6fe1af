#pragma once

#include "master/run/job.h"

namespace mpitrace {

// These are the master's side of --pack, and that of every other rank.
ExitStatus run_packing(Job& job, const CommandLine& line);
void join_packing(const World& world, const JoinPacking& packing);

}  // namespace mpitrace
