#pragma once

#include <array>
#include <csignal>

namespace mpitrace {

// While one lives, a signal to end the process is only noted, so that part files can be removed.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  static void throw_if_received();

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, kSignals.size()> earlier_{};
};

}  // namespace mpitrace
