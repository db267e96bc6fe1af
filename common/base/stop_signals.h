#pragma once

#include <csignal>

namespace mpitrace {

// From now on SIGUSR1, SIGTERM, SIGHUP and a first SIGINT are only noted, so that work can be
// saved.
void catch_stop_signals();
// For a run with nothing to save: they end the process again.
void release_stop_signals();

// While there is nothing to save, as when a scene loads, SIGINT ends the process at once.
class Interruptible {
 public:
  Interruptible() {
    struct sigaction ending {};
    ending.sa_handler = SIG_DFL;
    sigaction(SIGINT, &ending, &before_);
  }
  ~Interruptible() { sigaction(SIGINT, &before_, nullptr); }
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

 private:
  struct sigaction before_ {};
};

// The last one's number, or 0.
int received_stop_signal();

}  // namespace mpitrace
