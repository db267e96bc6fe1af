#include "master/pack/lockstep.h"

#include "common/base/stop_signals.h"

namespace mpitrace {

void throw_if_stopped() {
  if (received_stop_signal() != 0)
    throw std::runtime_error(
        "stopped by a signal; packing has no checkpoint, and must begin again");
}

void Lockstep::run(const std::function<void()>& step) const {
  std::string failure;
  try {
    throw_if_stopped();
    step();
  } catch (const std::exception& error) {
    const auto [status, message] = describe_failure(error);
    failure = static_cast<char>(status) + message;
  }
  if (all_sum(world, {failure.size()})[0] == 0) return;
  for (const std::string& each : all_gather(world, failure)) {
    if (!each.empty()) throw SharedFailure({static_cast<ExitStatus>(each[0]), each.substr(1)});
  }
}

}  // namespace mpitrace
