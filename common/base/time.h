#pragma once

#include <algorithm>
#include <utility>

#include "common/base/platform.h"

namespace mpitrace {

class Stopwatch {
 public:
  double seconds() const { return read_clock() - start_; }

 private:
  double start_ = read_clock();
};

// Paces a polling loop. MPI's blocking calls spin, which takes a core from whoever shares it.
class IdleWait {
 public:
  static constexpr double kLongestSleep = 2e-3;

  // Naps grow while nothing happens and shrink when something does, so that they follow the pace of
  // the messages: each costs a few microseconds of processor time.
  void reset() {
    sleep_ = std::max(sleep_ / 8, kShortestSleep);
    eager_ = true;
  }

  // After something that says nothing of the pace.
  void keep_pace() { eager_ = true; }

  // `max_delay` is how long the next message may wait, if that is longer than usual.
  void pause(double max_delay = 0) {
    // MPI may need a second call to notice a message.
    if (std::exchange(eager_, false)) return;
    sleep_ = std::min(sleep_, std::max(max_delay, kLongestSleep));
    sleep_seconds(sleep_);
    sleep_ *= 2;
  }

 private:
  static constexpr double kShortestSleep = 25e-6;

  double sleep_ = kShortestSleep;
  bool eager_ = true;
};

}  // namespace mpitrace
