#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace mpitrace {

// Sleeps in a background thread, and returns false as soon as a stop is requested. Unlike
// std::condition_variable_any, this function allocates no memory, and so never throws.
inline bool sleep_unless_stopped(double seconds, const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable stopped;
  const std::stop_callback wake(stop, [&] {
    const std::scoped_lock lock(mutex);
    stopped.notify_one();
  });
  std::unique_lock lock(mutex);
  return !stopped.wait_for(lock, std::chrono::duration<double>(seconds),
                           [&] { return stop.stop_requested(); });
}

}  // namespace mpitrace
