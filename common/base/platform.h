#pragma once

#include <cstdint>

// What differs between a real cluster and a simulated one. common/mpi defines each for both.
namespace mpitrace {

// Seconds from some moment.
double read_clock();
void sleep_seconds(double seconds);

// A simulated cluster has no threads, no shared memory and no lost ranks.
bool is_simulated();

// Lets a simulated rank take the time that the rays of a heavier scene would.
void account_for_rays(std::uint64_t count);

}  // namespace mpitrace
