// For SimGrid's SMPI, which runs every rank in one process and times their work as it goes.
#include <mpi.h>

#include <cstdlib>

#include "common/base/platform.h"

namespace mpitrace {

double read_clock() { return MPI_Wtime(); }

void rest(double seconds) {
  constexpr long kBillion = 1'000'000'000;
  const auto nanoseconds = static_cast<long>(seconds * kBillion);
  const timespec length{nanoseconds / kBillion, nanoseconds % kBillion};
  smpi_nanosleep(&length, nullptr);
}

bool is_simulated() { return true; }

void account_for_rays(std::uint64_t count) {
  static const char* const setting = std::getenv("MPITRACE_SIMULATED_SECONDS_PER_RAY");
  static const double seconds_per_ray = setting == nullptr ? 0 : std::strtod(setting, nullptr);
  if (seconds_per_ray > 0) rest(seconds_per_ray * static_cast<double>(count));
}

}  // namespace mpitrace
