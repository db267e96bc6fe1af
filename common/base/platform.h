#pragma once

#include <cstdint>

// The functions that differ between a real cluster and one that SimGrid simulates. common/mpi has
// both implementations.
namespace mpitrace {

// Returns the seconds since an arbitrary origin.
double read_clock();
void sleep_seconds(double seconds);

// A simulated cluster has no threads, no shared memory and no lost ranks.
bool is_simulated();

// Adds MPITRACE_SIMULATED_SECONDS_PER_RAY for each of `count` rays to a simulated rank's clock. A
// study's --work sets that variable, so that a quick render stands for a long one. Does nothing on
// a real cluster.
void account_for_rays(std::uint64_t count);

}  // namespace mpitrace
