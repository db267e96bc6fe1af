#pragma once

#include <mpi.h>

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "common/mpi/timeouts.h"
#include "common/mpi/watchdog.h"
#include "common/mpi/world.h"

// These helpers wrap MPI calls. Only files in this folder may include this header.
namespace mpitrace {

inline constexpr int kHeartbeatTag = 1;
// Each mailbox has two tags, from this one on.
inline constexpr int kFirstMailboxTag = 2;

// A rank's MPI handles, and the lock that each of its threads takes around its MPI calls.
struct World::MpiState {
  enum class Phase : std::uint8_t { kWithoutMpi, kInitializing, kRunning, kFinalizing };

  MpiMutex mutex;
  std::atomic<Phase> phase = Phase::kWithoutMpi;
  Timeouts timeouts;
  // These two serve the set-up, as SetUpGroup describes. The second holds the rank that builds on
  // each node, and is null on the other ranks.
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm builders = MPI_COMM_NULL;
  // The buffers of unfinished transfers are kept here, since MPI may touch them until it is
  // finalized.
  std::vector<std::shared_ptr<void>> abandoned;
  // The watchdog is declared last, so that its thread ends first.
  std::optional<Watchdog> watchdog;
};

// Returns whether an MPI call succeeded. An error is put down to another rank's death if one is
// known, and throws otherwise.
bool succeeded(int code);

// Checks a collective call, for which another rank's death is an error too.
inline void require(int code) {
  if (!succeeded(code)) throw RankLost();
}

// Returns whether the request has ended, in success or in failure.
bool is_complete(MPI_Request& request);

// Starts a non-blocking collective call with start(&request), and sleeps until it is complete.
// Throws if it fails, or if World::while_waiting() throws. MPI may touch the call's buffers even
// then, so `buffers` must own them, and is kept until MPI is finalized.
template <class Start>
void run_collective(const World& world, std::shared_ptr<void> buffers, const Start& start) {
  world.mpi().abandoned.push_back(std::move(buffers));
  std::unique_lock lock(world.mpi().mutex);
  MPI_Request request = MPI_REQUEST_NULL;
  int code = start(&request);
  IdleWait idle;
  const Stopwatch waited;
  for (int done = 0; code == MPI_SUCCESS;) {
    code = MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) break;
    lock.unlock();
    // Without heartbeats a slow rank looks like a frozen one, so the wait has a time-out only after
    // a stop signal.
    if (!world.allows_heartbeat() && world.mpi().timeouts.is_stopping() &&
        waited.seconds() > world.time_to_give_up())
      world.give_up_waiting("stopped by a signal during set-up");
    world.while_waiting();
    idle.pause();
    lock.lock();
  }
  require(code);
  world.mpi().abandoned.pop_back();
}

// Returns the greatest of the ranks' values, element by element. The call is collective, and waits
// for every rank.
template <std::size_t kCount>
std::array<double, kCount> maxima_of(const World& world, MPI_Comm ranks,
                                     const std::array<double, kCount>& own) {
  const auto values = std::make_shared<std::array<double, kCount>>(own);
  run_collective(world, values, [&](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, values->data(), kCount, MPI_DOUBLE, MPI_MAX, ranks,
                          request);
  });
  return *values;
}

// Returns the ranks that MPI knows to have died. Only a library with ULFM (User-Level Failure
// Mitigation) knows of any.
std::vector<int> acknowledge_deaths();

}  // namespace mpitrace
