// The end-to-end tests preload this library to inject faults, chosen by environment variables:
//
//   FAULT_RANK, FAULT_SIGNAL   the rank that gets a signal, and the signal's number
//   FAULT_CALL                 the signal comes as the rank enters the MPI function of this name
//   FAULT_CALL=.SUFFIX         the signal comes as the rank is about to create such a file
//   FAULT_SECONDS              the signal comes this long after MPI_Init
//   FAULT_LOCKS=local          fcntl locks succeed but stay invisible, as under Lustre's localflock
//   FAULT_ATTRIBUTES=none      the file system has no extended attributes
//   FAULT_INODES=N             no inode is left for the part file of the output fN.*
//   FAULT_FILE_BYTES=N         no file may grow beyond this size once MPI-IO has opened one
//
// The library also prints the thread mode of each UCX worker.

#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <sys/resource.h>
#include <sys/xattr.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>

namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_faulty_rank() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return variable("FAULT_RANK") == std::to_string(rank);
}

void signal_on_entry(const char* call) {
  if (variable("FAULT_CALL") == call && is_faulty_rank())
    std::raise(std::stoi(variable("FAULT_SIGNAL")));
}

void schedule_signal(double seconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = std::stoi(variable("FAULT_SIGNAL"));
  itimerspec delay{};
  // A delay of zero would disarm the timer, so a nanosecond is added.
  delay.it_value = {static_cast<time_t>(seconds),
                    1 + static_cast<long>(std::fmod(seconds, 1) * 1e9)};
  timer_t timer{};
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  timer_settime(timer, 0, &delay, nullptr);
}

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  const int code = PMPI_Init_thread(argc, argv, required, provided);
  if (!variable("FAULT_SECONDS").empty() && is_faulty_rank())
    schedule_signal(std::stod(variable("FAULT_SECONDS")));
  return code;
}

int MPI_Comm_split_type(MPI_Comm ranks, int type, int key, MPI_Info info, MPI_Comm* part) {
  signal_on_entry(__func__);
  return PMPI_Comm_split_type(ranks, type, key, info, part);
}

int MPI_Win_allocate_shared(MPI_Aint size, int unit, MPI_Info info, MPI_Comm ranks, void* base,
                            MPI_Win* window) {
  signal_on_entry(__func__);
  return PMPI_Win_allocate_shared(size, unit, info, ranks, base, window);
}

// A limit from the start would also hit the library's own files in shared memory.
int MPI_File_open(MPI_Comm ranks, const char* name, int mode, MPI_Info info, MPI_File* file) {
  const int code = PMPI_File_open(ranks, name, mode, info, file);
  if (const std::string bytes = variable("FAULT_FILE_BYTES"); !bytes.empty()) {
    const rlimit limit{std::stoul(bytes), std::stoul(bytes)};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  return code;
}

int MPI_Win_free(MPI_Win* window) {
  signal_on_entry(__func__);
  return PMPI_Win_free(window);
}

int MPI_Finalize() {
  signal_on_entry(__func__);
  return PMPI_Finalize();
}

// The first members of UCX's ucp_worker_params_t.
struct UcxWorkerParameters {
  std::uint64_t field_mask;
  int thread_mode;
};

int ucp_worker_create(void* context, const UcxWorkerParameters* parameters, void* worker) {
  constexpr std::array kModes = {"single", "serialized", "multi"};
  std::fprintf(stderr, "UCX thread mode: %s\n", kModes.at(parameters->thread_mode));
  // MPI may have loaded UCX in a scope that RTLD_NEXT does not search.
  void* const ucx = dlopen("libucp.so.0", RTLD_NOW);
  return reinterpret_cast<decltype(&ucp_worker_create)>(dlsym(ucx, __func__))(context, parameters,
                                                                              worker);
}

int fcntl(int descriptor, int command, ...) {
  std::va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  if ((command == F_OFD_SETLK || command == F_SETLK) && variable("FAULT_LOCKS") == "local")
    return 0;
  return original<int(int, int, ...)>("fcntl")(descriptor, command, argument);
}

int fsetxattr(int descriptor, const char* name, const void* value, size_t size, int flags) {
  if (variable("FAULT_ATTRIBUTES") != "none")
    return original<decltype(fsetxattr)>("fsetxattr")(descriptor, name, value, size, flags);
  errno = ENOTSUP;
  return -1;
}

int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  if (const char* suffix = std::strrchr(path, '.'); suffix != nullptr && (flags & O_CREAT) != 0)
    signal_on_entry(suffix);
  const std::string frame = variable("FAULT_INODES");
  if ((flags & O_CREAT) == 0 || frame.empty() ||
      std::string_view(path).find(".f" + frame + ".") == std::string_view::npos) {
    return original<int(const char*, int, ...)>("open")(path, flags, mode);
  }
  errno = ENOSPC;
  return -1;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
