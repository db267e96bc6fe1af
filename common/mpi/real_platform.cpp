#include <chrono>
#include <thread>

#include "common/base/platform.h"

// This is common/base/platform.h for a real cluster.
namespace mpitrace {

using Seconds = std::chrono::duration<double>;

double read_clock() { return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }
void sleep_seconds(double seconds) { std::this_thread::sleep_for(Seconds(seconds)); }
bool is_simulated() { return false; }
void account_for_rays(std::uint64_t /*count*/) {}

}  // namespace mpitrace
