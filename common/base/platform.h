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

// Advances a simulated rank's clock by the time that `count` rays of a heavier scene would take.
// Does nothing on a real cluster.
void account_for_rays(std::uint64_t count);

}  // namespace mpitrace
