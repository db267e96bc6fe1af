#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <string>

// The functions that differ between a real cluster and one that SimGrid simulates. common/mpi has
// both implementations.
namespace mpitrace {

// Returns the seconds since an arbitrary origin.
double read_clock();
void sleep_seconds(double seconds);

// A task that runs beside its caller. It has ended once `result` is ready and read_clock() has
// reached `earliest_end`.
struct StartedTask {
  std::future<void> result;
  double earliest_end = 0;
};

// Runs the task on a thread of its own. A simulated rank runs it at once, but is not charged for
// it: the task ends when a thread would have ended it, and the caller must not render meanwhile.
StartedTask start_task(std::function<void()> task);

// Returns the name of the host that this rank runs on.
std::string rank_host_name();

// A simulated cluster has no threads and no lost ranks.
bool is_simulated();

// Adds MPITRACE_SIMULATED_SECONDS_PER_RAY for each of `count` rays to a simulated rank's clock. A
// study's --work sets that variable, so that a quick render stands for a long one. Does nothing on
// a real cluster.
void account_for_rays(std::uint64_t count);

}  // namespace mpitrace
