#include <chrono>
#include <thread>

#include "common/base/platform.h"
#include "common/base/process.h"

// This is common/base/platform.h for a real cluster.
namespace mpitrace {

using Seconds = std::chrono::duration<double>;

double read_clock() { return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }
void sleep_seconds(double seconds) { std::this_thread::sleep_for(Seconds(seconds)); }
StartedTask start_task(std::function<void()> task) {
  return {std::async(std::launch::async, std::move(task))};
}
std::string rank_host_name() { return host_name(); }
bool is_simulated() { return false; }
void account_for_rays(std::uint64_t /*count*/) {}

}  // namespace mpitrace
