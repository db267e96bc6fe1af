#include "master/run/stop_signals.h"

#include <fmt/core.h>

#include <atomic>
#include <cstring>
#include <stdexcept>

namespace mpitrace {
namespace {

std::atomic<int> received = 0;

}  // namespace

StopSignals::StopSignals() {
  struct sigaction noting {};
  noting.sa_handler = [](int number) { received = number; };
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &earlier_[i]);
    // nohup, for one, has asked for that.
    if (earlier_[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &noting, nullptr);
  }
}

StopSignals::~StopSignals() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &earlier_[i], nullptr);
}

void StopSignals::throw_if_received() {
  if (received == 0) return;
  throw std::runtime_error(fmt::format("stopped by a signal ({})", strsignal(received)));
}

}  // namespace mpitrace
