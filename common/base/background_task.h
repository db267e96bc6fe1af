#pragma once

#include <chrono>
#include <functional>
#include <utility>

#include "common/base/time.h"

namespace mpitrace {

// Runs a long task while its owner goes on answering messages. The destructor waits for the task.
class BackgroundTask {
 public:
  explicit BackgroundTask(std::function<void()> task) : task_(start_task(std::move(task))) {}

  // Returns whether the task has ended, after waiting for it for up to `seconds`.
  bool has_ended(double seconds = 0) const {
    if (!task_.result.valid()) return true;
    const double left = task_.earliest_end - read_clock();
    if (left > 0 && seconds > 0) sleep_seconds(std::min(left, seconds));
    return left <= seconds && task_.result.wait_for(std::chrono::duration<double>(seconds)) ==
                                  std::future_status::ready;
  }

  // Calls `meanwhile` every few milliseconds until the task has ended, and then rethrows whatever
  // the task has thrown.
  void finish(const std::function<void()>& meanwhile) {
    while (!has_ended(IdleWait::kLongestSleep)) meanwhile();
    task_.result.get();
  }

 private:
  StartedTask task_;
};

}  // namespace mpitrace
