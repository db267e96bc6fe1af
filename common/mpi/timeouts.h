#pragma once

#include <algorithm>
#include <atomic>

#include "common/base/stop_signals.h"

namespace mpitrace {

inline constexpr double kDefaultTimeout = 30;

// How long a rank waits for another, in seconds. Any thread may use it.
class Timeouts {
 public:
  void set_ranks(int ranks) { ranks_ = ranks; }
  void set_worker_timeout(double seconds) { worker_timeout_ = seconds; }

  // Returns whether this rank, or one that it has heard from, has received a stop signal.
  bool is_stopping() const { return peer_is_stopping_ || received_stop_signal() != 0; }
  void note_stopping_peer() { peer_is_stopping_ = true; }

  // Returns the longest that a blocking MPI call is expected to take while no rank is frozen or
  // dead.
  double longest_healthy_call() const { return kLongestCall + kLongerForEachRank * ranks_; }

  // A worker that is silent for this long is lost, and its blocks go to the others.
  double time_to_lose_worker() const {
    return is_stopping() ? std::min<double>(worker_timeout_, longest_healthy_call())
                         : worker_timeout_.load();
  }

 private:
  static constexpr double kLongestCall = 5;
  static constexpr double kLongerForEachRank = 0.02;

  std::atomic<int> ranks_ = 1;
  std::atomic<double> worker_timeout_ = kDefaultTimeout;
  std::atomic<bool> peer_is_stopping_ = false;
};

}  // namespace mpitrace
