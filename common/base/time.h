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
  static constexpr double kLongestNap = 2e-3;

  // Naps grow while nothing happens and shrink when something does, so that they follow the pace of
  // the messages: each costs a few microseconds of processor time.
  void reset() {
    nap_ = std::max(nap_ / 8, kShortestNap);
    eager_ = true;
  }

  // After something that says nothing of the pace.
  void keep_pace() { eager_ = true; }

  // `leisure` is how long the next message may wait, if that is longer than usual.
  void pause(double leisure = 0) {
    // MPI may need a second call to notice a message.
    if (std::exchange(eager_, false)) return;
    nap_ = std::min(nap_, std::max(leisure, kLongestNap));
    rest(nap_);
    nap_ *= 2;
  }

 private:
  static constexpr double kShortestNap = 25e-6;

  double nap_ = kShortestNap;
  bool eager_ = true;
};

}  // namespace mpitrace
