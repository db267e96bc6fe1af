#pragma once

#include <chrono>
#include <thread>

namespace mpitrace {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // Returns the seconds so far and starts again.
  double lap() {
    const Clock::time_point previous = start_;
    start_ = Clock::now();
    return std::chrono::duration<double>(start_ - previous).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Paces a polling loop. MPI's blocking calls spin, which takes a core from whoever shares it.
class IdleWait {
 public:
  void reset() { idle_polls_ = 0; }

  void pause() {
    using std::chrono::microseconds;
    ++idle_polls_;
    if (idle_polls_ > kEagerPolls) {
      std::this_thread::sleep_for(microseconds(idle_polls_ > kShortNaps ? 1000 : 100));
    }
  }

 private:
  static constexpr long kEagerPolls = 16;
  static constexpr long kShortNaps = 200;
  long idle_polls_ = 0;
};

}  // namespace mpitrace
