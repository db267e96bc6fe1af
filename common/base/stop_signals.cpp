#include "common/base/stop_signals.h"

#include <array>
#include <atomic>
#include <csignal>

namespace mpitrace {
namespace {

constexpr std::array kStopSignals = {SIGUSR1, SIGTERM, SIGHUP, SIGINT};

std::atomic<int> received = 0;

}  // namespace

void catch_stop_signals() {
  for (const int number : kStopSignals) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    // Under nohup, SIGHUP must stay ignored.
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_handler = [](int caught) { received = caught; };
    action.sa_flags = SA_RESTART | (number == SIGINT ? SA_RESETHAND : 0);
    sigaction(number, &action, nullptr);
  }
}

void release_stop_signals() {
  for (const int number : kStopSignals) {
    // A signal that was ignored stays ignored.
    if (std::signal(number, SIG_DFL) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  if (received != 0) std::raise(received);
}

int received_stop_signal() { return received; }

}  // namespace mpitrace
