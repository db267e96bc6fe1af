#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

// These functions find out what must be known before MPI_Init, where a mistake ends the process.
namespace mpitrace {

enum class Launcher : std::uint8_t {
  // The process is a job of its own: a plain command, srun's only task, or a command typed in a
  // shell that srun gave.
  kNone,
  // The launcher is mpirun, or another that starts nothing but MPI jobs.
  kMpi,
  // srun has started several tasks, with --mpi=pmix or with some other --mpi.
  kSrunWithPmix,
  kSrunWithoutPmix,
};

// Identifies the launcher by its environment variables. `variable` behaves like std::getenv.
Launcher find_launcher(const std::function<const char*(const char*)>& variable);

// Returns whether Open MPI's or MPICH's mpirun says that it has started several processes.
bool has_mpirun_started_several(const std::function<const char*(const char*)>& variable);

// Returns whether the library is Open MPI before 4.1.7, or 5.0 before 5.0.4, given the text of
// MPI_Get_library_version. Under MPI_THREAD_SERIALIZED, those releases set UCX up for a single
// thread (open-mpi/ompi pull request 12577).
bool mishandles_serialized_threads(std::string_view library_version);

}  // namespace mpitrace
