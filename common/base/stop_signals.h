#pragma once

#include <csignal>

namespace mpitrace {

// After this call, SIGUSR1, SIGTERM, SIGHUP and the first SIGINT are only recorded, so that the run
// can save its work before it exits.
void catch_stop_signals();
// Lets those signals end the process again, and raises any that was recorded. A run with nothing to
// save calls this.
void release_stop_signals();

// A scope in which SIGINT ends the process at once, because there is nothing to save, as when a
// scene loads.
class Interruptible {
 public:
  Interruptible() {
    struct sigaction default_action {};
    default_action.sa_handler = SIG_DFL;
    sigaction(SIGINT, &default_action, &before_);
  }
  ~Interruptible() { sigaction(SIGINT, &before_, nullptr); }
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

 private:
  struct sigaction before_ {};
};

// Returns the number of the last stop signal received, or 0 if there was none.
int received_stop_signal();

}  // namespace mpitrace
