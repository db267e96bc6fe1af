#pragma once

#include <algorithm>
#include <utility>

#include "common/base/platform.h"

namespace mpitrace {

class Stopwatch {
 public:
  Stopwatch() = default;
  // The stopwatch starts out at that many seconds.
  explicit Stopwatch(double seconds) : start_(read_clock() - seconds) {}

  double seconds() const { return read_clock() - start_; }

 private:
  double start_ = read_clock();
};

// Exponential back-off for a polling loop. MPI's blocking calls spin, which takes processor time
// from any other thread on the core.
class IdleWait {
 public:
  static constexpr double kLongestSleep = 2e-3;

  // Notes that a poll found something. Sleeps shrink then, and grow while polls find nothing, so
  // that they follow the rate of the messages. Needlessly short sleeps would waste processor time.
  void reset() {
    sleep_ = std::max(sleep_ / 8, kShortestSleep);
    skip_sleep_ = true;
  }

  // Skips the next sleep but keeps the sleeps' length, after an event that says nothing about the
  // rate of the messages.
  void skip_next_sleep() { skip_sleep_ = true; }

  // Sleeps after a poll that found nothing, for at most the longer of kLongestSleep and `max_delay`
  // seconds.
  void pause(double max_delay = 0) {
    // MPI may need a second call to notice a message.
    if (std::exchange(skip_sleep_, false)) return;
    sleep_ = std::min(sleep_, std::max(max_delay, kLongestSleep));
    sleep_seconds(sleep_);
    sleep_ *= 2;
  }

 private:
  static constexpr double kShortestSleep = 25e-6;

  double sleep_ = kShortestSleep;
  bool skip_sleep_ = true;
};

}  // namespace mpitrace
