// This is common/base/platform.h for SimGrid's SMPI, which runs every rank in one process, each in
// turn. A rank's processor time is charged to the simulated clock here, through MPI's profiling
// interface. SMPI 3.32 could do that itself, but then searches a list of all the rank's past
// messages at each call.
#include <mpi.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>

#include <chrono>
#include <cstdlib>
#include <map>
#include <optional>
#include <utility>

#include "common/base/platform.h"

namespace mpitrace {
namespace {

// A rank's turn lasts until its next call into the simulator. `debt` is simulated time that the
// rank has used outside the current turn, and that has not been charged yet.
std::optional<double> turn_began;
double debt = 0;
// This counts the ranks that have each shared window open.
std::map<void*, int> window_users;

// Wall time stands in for processor time, whose system call would be charged to the ranks too.
double real_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double seconds_owed() { return debt + (turn_began ? real_seconds() - *turn_began : 0); }

// Other ranks run whenever time is charged, and leave this rank's caches colder than a processor of
// its own would be. So a rank may run this far ahead of the simulated clock.
constexpr double kMaxDebt = 50e-6;
// A real MPI library takes about this long to send a message, and again to receive it.
constexpr double kMessageSeconds = 1e-6;

// Wraps a call that may let another rank run, and charges `price` seconds for it.
template <class Call>
int end_turn(double price, const Call& call) {
  double owed = seconds_owed() + price;
  turn_began.reset();
  debt = 0;
  if (owed >= kMaxDebt || price > kMessageSeconds) sg_actor_sleep_for(std::exchange(owed, 0));
  const int code = call();
  debt = owed;
  turn_began = real_seconds();
  return code;
}

}  // namespace

double read_clock() { return simgrid_get_clock() + seconds_owed(); }

void sleep_seconds(double seconds) {
  end_turn(seconds, [] { return MPI_SUCCESS; });
}

StartedTask start_task(std::function<void()> task) {
  std::packaged_task<void()> packaged(std::move(task));
  const double owed = seconds_owed();
  packaged();
  const double end = read_clock();
  debt = owed;
  turn_began = real_seconds();
  return {packaged.get_future(), end};
}

std::string rank_host_name() { return sg_host_self_get_name(); }

bool is_simulated() { return true; }

void account_for_rays(std::uint64_t count) {
  static const char* const setting = std::getenv("MPITRACE_SIMULATED_SECONDS_PER_RAY");
  static const double seconds_per_ray = setting == nullptr ? 0 : std::strtod(setting, nullptr);
  debt += seconds_per_ray * static_cast<double>(count);
}

}  // namespace mpitrace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define MPITRACE_ENDS_TURN(price, name, parameters, arguments)           \
  int name parameters {                                                  \
    return mpitrace::end_turn(price, [&] { return P##name arguments; }); \
  }
MPITRACE_ENDS_TURN(0, MPI_Init_thread, (int* argc, char*** argv, int required, int* provided),
                   (argc, argv, required, provided))
MPITRACE_ENDS_TURN(mpitrace::kMessageSeconds, MPI_Isend,
                   (const void* buf, int count, MPI_Datatype datatype, int dst, int tag,
                    MPI_Comm comm, MPI_Request* request),
                   (buf, count, datatype, dst, tag, comm, request))
MPITRACE_ENDS_TURN(mpitrace::kMessageSeconds, MPI_Issend,
                   (const void* buf, int count, MPI_Datatype datatype, int dst, int tag,
                    MPI_Comm comm, MPI_Request* request),
                   (buf, count, datatype, dst, tag, comm, request))
MPITRACE_ENDS_TURN(mpitrace::kMessageSeconds, MPI_Allreduce,
                   (const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                    MPI_Comm comm),
                   (sendbuf, recvbuf, count, datatype, op, comm))
MPITRACE_ENDS_TURN(mpitrace::kMessageSeconds, MPI_Bcast,
                   (void* buf, int count, MPI_Datatype datatype, int root, MPI_Comm comm),
                   (buf, count, datatype, root, comm))
MPITRACE_ENDS_TURN(mpitrace::kMessageSeconds, MPI_Comm_split,
                   (MPI_Comm comm, int color, int key, MPI_Comm* comm_out),
                   (comm, color, key, comm_out))
MPITRACE_ENDS_TURN(mpitrace::kMessageSeconds, MPI_Irecv,
                   (void* buf, int count, MPI_Datatype datatype, int src, int tag, MPI_Comm comm,
                    MPI_Request* request),
                   (buf, count, datatype, src, tag, comm, request))
MPITRACE_ENDS_TURN(mpitrace::kMessageSeconds, MPI_Ibcast,
                   (void* buf, int count, MPI_Datatype datatype, int root, MPI_Comm comm,
                    MPI_Request* request),
                   (buf, count, datatype, root, comm, request))
MPITRACE_ENDS_TURN(mpitrace::kMessageSeconds, MPI_Ibarrier, (MPI_Comm comm, MPI_Request* request),
                   (comm, request))
MPITRACE_ENDS_TURN(mpitrace::kMessageSeconds, MPI_Iallgatherv,
                   (const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                    const int* recvcounts, const int* displs, MPI_Datatype recvtype, MPI_Comm comm,
                    MPI_Request* request),
                   (sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, comm,
                    request))
MPITRACE_ENDS_TURN(mpitrace::kMessageSeconds, MPI_Ialltoall,
                   (const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                    int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request* request),
                   (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm, request))
MPITRACE_ENDS_TURN(mpitrace::kMessageSeconds, MPI_Ialltoallv,
                   (const void* sendbuf, const int* sendcounts, const int* senddisps,
                    MPI_Datatype sendtype, void* recvbuf, const int* recvcounts,
                    const int* recvdisps, MPI_Datatype recvtype, MPI_Comm comm,
                    MPI_Request* request),
                   (sendbuf, sendcounts, senddisps, sendtype, recvbuf, recvcounts, recvdisps,
                    recvtype, comm, request))
MPITRACE_ENDS_TURN(0, MPI_Wait, (MPI_Request * request, MPI_Status* status), (request, status))
MPITRACE_ENDS_TURN(0, MPI_Cancel, (MPI_Request * request), (request))
MPITRACE_ENDS_TURN(0, MPI_Finalize, (), ())

// SMPI's own function does not take a null request for complete.
int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  *flag = 1;
  if (*request == MPI_REQUEST_NULL) return MPI_SUCCESS;
  return mpitrace::end_turn(0, [&] { return PMPI_Test(request, flag, status); });
}

// SMPI's own function sends a message between every two ranks, where real libraries use a tree.
int MPI_Iallreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm, MPI_Request* request) {
  *request = MPI_REQUEST_NULL;
  return MPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

// SMPI's own function forms the wrong groups. A node is a simulated host, whose name ends in its
// number.
int MPI_Comm_split_type(MPI_Comm comm, int /*split_type*/, int key, MPI_Info /*info*/,
                        MPI_Comm* newcomm) {
  const std::string host = mpitrace::rank_host_name();
  return MPI_Comm_split(comm, std::stoi(host.substr(host.find_last_not_of("0123456789") + 1)), key,
                        newcomm);
}

// All ranks are in one process, so a shared window is plain memory, and its handle is its address.
int MPI_Win_allocate_shared(MPI_Aint size, int /*disp_unit*/, MPI_Info /*info*/, MPI_Comm comm,
                            void* base, MPI_Win* win) {
  void* bytes = size > 0 ? std::malloc(size) : nullptr;
  if (size > 0) PMPI_Comm_size(comm, &mpitrace::window_users[bytes]);
  const int code = MPI_Bcast(static_cast<void*>(&bytes), sizeof bytes, MPI_BYTE, 0, comm);
  *static_cast<void**>(base) = bytes;
  *win = static_cast<MPI_Win>(bytes);
  return code;
}

int MPI_Win_shared_query(MPI_Win win, int /*rank*/, MPI_Aint* /*size*/, int* /*disp_unit*/,
                         void* baseptr) {
  *static_cast<void**>(baseptr) = win;
  return MPI_SUCCESS;
}

int MPI_Win_set_errhandler(MPI_Win /*win*/, MPI_Errhandler /*errhandler*/) { return MPI_SUCCESS; }

int MPI_Win_free(MPI_Win* win) {
  void* const bytes = std::exchange(*win, MPI_WIN_NULL);
  if (--mpitrace::window_users[bytes] == 0) std::free(bytes);
  return MPI_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
