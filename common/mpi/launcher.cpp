#include "common/mpi/launcher.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

namespace mpitrace {
namespace {

// Open MPI, Hydra (twice), MVAPICH, Cray's ALPS and PALS, IBM's jsrun, Platform MPI, HPE's MPT and
// Flux set these, and srun does not. The last is for users of any other launcher.
constexpr std::array kMpiLauncherVariables = {
    "OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS",    "PMI_PORT",   "MPIRUN_RANK", "ALPS_APP_PE",
    "PALS_RANKID",          "JSM_NAMESPACE_RANK", "MPI_RANKID", "MPI_DRANK",   "FLUX_JOB_ID",
    "MPITRACE_LAUNCHED"};
// srun sets these too, even for a shell.
constexpr std::array kPmiVariables = {"PMIX_RANK", "PMI_RANK", "PMI_FD"};

// An interactive shell has a terminal, and gives each command a process group of its own. Both are
// required, since a wrapper script that srun starts may do either.
bool is_command_of_interactive_shell(const char* shell_pid) {
  const pid_t group = shell_pid == nullptr ? -1 : getpgid(std::atoi(shell_pid));
  return group > 0 && group != getpgrp() && std::ifstream("/dev/tty").is_open();
}

}  // namespace

Launcher find_launcher(const std::function<const char*(const char*)>& variable) {
  const auto is_set = [&](const char* name) { return variable(name) != nullptr; };
  // These variables are checked before SLURM's, since mpirun and Hydra start their daemons through
  // srun.
  if (std::ranges::any_of(kMpiLauncherVariables, is_set)) return Launcher::kMpi;
  const char* tasks = variable("SLURM_STEP_NUM_TASKS");
  if (tasks == nullptr)
    return std::ranges::any_of(kPmiVariables, is_set) ? Launcher::kMpi : Launcher::kNone;
  if (std::string_view(tasks) == "1" ||
      (is_set("SLURM_PTY_PORT") && is_command_of_interactive_shell(variable("SLURM_TASK_PID")))) {
    return Launcher::kNone;
  }
  return is_set("PMIX_RANK") ? Launcher::kSrunWithPmix : Launcher::kSrunWithoutPmix;
}

bool has_mpirun_started_several(const std::function<const char*(const char*)>& variable) {
  const char* count = variable("OMPI_COMM_WORLD_SIZE");
  if (count == nullptr) count = variable("MPI_LOCALNRANKS");
  return count != nullptr && std::string_view(count) != "1";
}

bool mishandles_serialized_threads(std::string_view library_version) {
  using Version = std::array<int, 3>;
  Version version{};
  auto& [major, minor, patch] = version;
  char next = 0;
  if (std::sscanf(std::string(library_version).c_str(), "Open MPI v%d.%d.%d%c", &major, &minor,
                  &patch, &next) < 3) {
    return false;
  }
  // Vendors ship pre-releases, such as 4.1.7a1, that are older than the fix.
  const bool is_prerelease = std::isalpha(static_cast<unsigned char>(next)) != 0;
  const Version fixed = major < 5 ? Version{4, 1, 7} : Version{5, 0, 4};
  return is_prerelease ? version <= fixed : version < fixed;
}

}  // namespace mpitrace
