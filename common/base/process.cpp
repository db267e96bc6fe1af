#include "common/base/process.h"

#include <malloc.h>
#include <sched.h>
#include <sys/utsname.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>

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
  // This also runs after a lack of memory has been reported, so the buffer is on the stack.
  std::array<char, 1024> buffer{};
  std::ifstream status;
  status.rdbuf()->pubsetbuf(buffer.data(), buffer.size());
  // getrusage() would include the peak of the program that ran in this process before exec().
  status.open("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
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

void keep_freed_memory() {
  // Freeing an mmapped block raises glibc's mmap and trim thresholds to suit the block's size, as
  // mallopt(3) describes. Setting the thresholds directly would stop them from rising further.
  constexpr std::size_t kBlockBytes = std::size_t{2} << 20U;
  void* volatile block = std::malloc(kBlockBytes);
  std::free(block);
}

void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

CoreList permitted_cores() {
  // The thread asks for every core, and Linux cuts that down to the cpuset.
  const CoreList before = bound_cores();
  CoreMask mask;
  std::memset(mask.data(), 0xff, sizeof mask);
  sched_setaffinity(0, sizeof mask, mask.data());
  CoreList permitted = bound_cores();
  bind_thread(before);
  return permitted;
}

}  // namespace mpitrace
