#include "common/mpi/watchdog.h"

#include <fmt/format.h>

#include <csignal>
#include <ctime>

#include "common/base/sleep_unless_stopped.h"
#include "common/mpi/world.h"

namespace mpitrace {
namespace {

// Once the other ranks have exited, nothing ends a process that SIGSTOP has frozen, and its
// launcher waits for ever. A kernel timer can still wake it with SIGCONT.
void wake_if_frozen() {
  // Newer Linux kernels do not repeat a timer whose signal is ignored, as SIGCONT is by default.
  struct sigaction action {};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  sigaction(SIGCONT, &action, nullptr);

  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGCONT;
  constexpr itimerspec kEveryTwoSeconds{{2, 0}, {2, 0}};
  timer_t timer{};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
    timer_settime(timer, 0, &kEveryTwoSeconds, nullptr);
}

}  // namespace

Watchdog::Watchdog(const World& world, const MpiMutex& mutex)
    : world_(world), mutex_(mutex), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Watchdog::begin_shutdown(ExitStatus status) {
  status_ = status;
  shutting_down_ = true;
  wake_if_frozen();
}

// Time is counted in ticks, so that none passes while the whole job is suspended.
void Watchdog::run(const std::stop_token& stop) const {
  constexpr double kTick = 0.2;
  // A large job's MPI_Finalize is slow, and a rank that exits during it makes the launcher report a
  // failure.
  constexpr double kMinTimeToShutDown = 15;
  std::uint64_t changes = 0;
  double in_one_call = 0;
  double in_shutdown = 0;
  while (sleep_unless_stopped(kTick, stop)) {
    if (shutting_down_) {
      in_shutdown += kTick;
      if (in_shutdown > std::max(world_.time_to_give_up(), kMinTimeToShutDown))
        world_.abort(status_);
      continue;
    }
    const std::uint64_t before = std::exchange(changes, mutex_.changes());
    // An odd count that has not changed means that one thread has held the lock for the whole tick.
    in_one_call = changes == before && changes % 2 == 1 ? in_one_call + kTick : 0;
    if (!tolerates_hanging_ && in_one_call > world_.time_to_give_up()) {
      world_.give_up_waiting(fmt::format(
          "an MPI call has not returned for {:.0f} s; another rank may be frozen or dead",
          in_one_call));
    }
  }
}

}  // namespace mpitrace
