#include "common/base/stop_signals.h"

#include <atomic>
#include <csignal>

namespace mpitrace {
namespace {

std::atomic<int> received = 0;

}  // namespace

void catch_stop_signals() {
  for (const int number : {SIGUSR1, SIGTERM, SIGHUP, SIGINT}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    // nohup has asked for that.
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_handler = [](int caught) { received = caught; };
    action.sa_flags = SA_RESTART | (number == SIGINT ? SA_RESETHAND : 0);
    sigaction(number, &action, nullptr);
  }
}

int received_stop_signal() { return received; }

}  // namespace mpitrace
