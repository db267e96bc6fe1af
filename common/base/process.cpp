#include "common/base/process.h"

#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <array>
#include <cstring>
#include <ctime>
#include <future>

#include "common/base/platform.h"

namespace mpitrace {
namespace {

constexpr int kMaxCores = 8192;
using CoreMask = std::array<cpu_set_t, kMaxCores / CPU_SETSIZE>;

}  // namespace

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

double process_cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

std::uint64_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

CoreList bound_cores() {
  CoreMask mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  CoreList cores;
  for (int core = 0; core < kMaxCores; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores;
}

void bind_thread(const CoreList& cores) {
  CoreMask mask{};
  for (const int core : cores) CPU_SET_S(core, sizeof mask, mask.data());
  sched_setaffinity(0, sizeof mask, mask.data());
}

void release_free_memory() {
#ifdef __GLIBC__
  if (!is_simulated()) malloc_trim(0);
#endif
}

CoreList permitted_cores() {
  // A scratch thread asks for every core, and the kernel cuts that down to the cpuset.
  const auto ask_for_all = [] {
    CoreMask mask;
    std::memset(mask.data(), 0xff, sizeof mask);
    sched_setaffinity(0, sizeof mask, mask.data());
    return bound_cores();
  };
  return std::async(std::launch::async, ask_for_all).get();
}

}  // namespace mpitrace
