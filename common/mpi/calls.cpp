#include "common/mpi/calls.h"

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <array>
#include <numeric>

namespace mpitrace {

#ifdef OMPI_HAVE_MPI_EXT_FTMPI

std::vector<int> acknowledge_deaths() {
  int* enabled = nullptr;
  int known = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPIX_FT, static_cast<void*>(&enabled), &known);
  if (known == 0 || *enabled == 0) return {};
  MPI_Group dead = MPI_GROUP_NULL;
  MPI_Group all = MPI_GROUP_NULL;
  MPIX_Comm_failure_ack(MPI_COMM_WORLD);
  MPIX_Comm_failure_get_acked(MPI_COMM_WORLD, &dead);
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  int count = 0;
  MPI_Group_size(dead, &count);
  std::vector<int> ranks_in_group(count);
  std::iota(ranks_in_group.begin(), ranks_in_group.end(), 0);
  std::vector<int> ranks(count);
  MPI_Group_translate_ranks(dead, count, ranks_in_group.data(), all, ranks.data());
  MPI_Group_free(&dead);
  MPI_Group_free(&all);
  return ranks;
}

#else

std::vector<int> acknowledge_deaths() { return {}; }

#endif

bool succeeded(int code) {
  if (code == MPI_SUCCESS) return true;
  if (!acknowledge_deaths().empty()) return false;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw std::runtime_error(std::string("MPI: ") + text.data());
}

bool is_complete(MPI_Request& request) {
  int done = 0;
  // A transfer fails when its peer is lost, which the heartbeat reports.
  return MPI_Test(&request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done != 0;
}

}  // namespace mpitrace
