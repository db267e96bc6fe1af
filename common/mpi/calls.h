#pragma once

#include <mpi.h>

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "common/mpi/timeouts.h"
#include "common/mpi/watchdog.h"
#include "common/mpi/world.h"

// For this folder alone.
namespace mpitrace {

inline constexpr int kEnvelopeTag = 1;
inline constexpr int kBodyTag = 2;
inline constexpr int kHeartbeatTag = 3;

// What the threads of a rank share. Each takes the lock around its MPI calls.
struct World::Shared {
  enum class Phase : std::uint8_t { kWithoutMpi, kInitializing, kRunning, kFinalizing };

  MpiMutex mutex;
  std::atomic<Phase> phase = Phase::kWithoutMpi;
  Timeouts timeouts;
  MPI_Comm node = MPI_COMM_NULL;
  // The first rank of each node. Null on the others.
  MPI_Comm leaders = MPI_COMM_NULL;
  // Buffers of transfers that were given up, which MPI may touch until it ends.
  std::vector<std::shared_ptr<void>> abandoned;
  // Last, so that its thread ends first.
  std::optional<Watchdog> watchdog;
};

// Throws for an error, unless it only says that some rank has died. Returns whether there was none.
bool succeeded(int code);

// For a collective call, which is of no use once a rank has died.
inline void require(int code) {
  if (!succeeded(code)) throw std::runtime_error("a rank was lost during set-up");
}

// Whether the request is over, well or badly.
bool is_over(MPI_Request& request);

// Calls start(&request), and sleeps until that is complete. Throws if it fails.
template <class Start>
void run_collective(const World& world, const Start& start) {
  std::unique_lock lock(world.shared().mutex);
  MPI_Request request = MPI_REQUEST_NULL;
  int code = start(&request);
  IdleWait idle;
  const Stopwatch waited;
  for (int done = 0; code == MPI_SUCCESS;) {
    code = MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) break;
    lock.unlock();
    // Without heartbeats a slow rank looks like a frozen one, so only a signal ends the wait.
    if (!world.is_threaded() && world.shared().timeouts.is_stopping() &&
        waited.seconds() > world.time_to_give_up())
      world.give_up_waiting("stopped by a signal during set-up");
    idle.pause();
    lock.lock();
  }
  require(code);
}

// The ranks that MPI knows to have died: none, without ULFM.
std::vector<int> acknowledge_deaths();

}  // namespace mpitrace
