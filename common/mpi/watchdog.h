#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <thread>

#include "common/base/error.h"

namespace mpitrace {

class World;

// The lock that a rank's threads take around their MPI calls.
class MpiMutex {
 public:
  void lock() {
    mutex_.lock();
    ++changes_;
  }
  void unlock() {
    ++changes_;
    mutex_.unlock();
  }
  bool try_lock_for(std::chrono::milliseconds time) {
    if (!mutex_.try_lock_for(time)) return false;
    ++changes_;
    return true;
  }

  // Returns the count of locks and unlocks, which is odd while a thread holds the lock.
  std::uint64_t changes() const { return changes_; }

 private:
  std::timed_mutex mutex_;
  std::atomic<std::uint64_t> changes_ = 0;
};

// A thread that ends the job if an MPI call does not return, or if shutting down takes too long.
// Any MPI call can block on a frozen rank, the heartbeat's too, so this thread makes none but
// MPI_Abort.
class Watchdog {
 public:
  Watchdog(const World& world, const MpiMutex& mutex);

  // Starts timing the shutdown. If that takes too long, the job is aborted with `status`.
  void begin_shutdown(ExitStatus status);

  // From now on, an MPI call that does not return only silences this rank, which is then lost.
  void tolerate_hanging() { tolerates_hanging_ = true; }

 private:
  void run(const std::stop_token& stop) const;

  const World& world_;
  const MpiMutex& mutex_;
  std::atomic<ExitStatus> status_ = ExitStatus::kFailure;
  std::atomic<bool> shutting_down_ = false;
  std::atomic<bool> tolerates_hanging_ = false;
  std::jthread thread_;
};

}  // namespace mpitrace
