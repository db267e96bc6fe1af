#include "common/mpi/rank.h"

#include "common/base/time.h"
#include "common/mpi/calls.h"

namespace mpitrace {

Mailbox& Rank::leaders_mailbox() {
  return leaders_mailbox_ ? *leaders_mailbox_ : leaders_mailbox_.emplace(world, 1);
}

void Rank::tolerate_hanging() const {
  if (world.mpi().watchdog) world.mpi().watchdog->tolerate_hanging();
}

void Rank::shut_down(ExitStatus status, bool together) {
  heartbeat.stop();
  if (world.mpi().watchdog) world.mpi().watchdog->begin_shutdown(status);
  if (world.size() == 1) return;
  // The master has heard each leader's last message, so nothing is in flight between them.
  if (leaders_mailbox_) {
    leaders_mailbox_->poll();
    leaders_mailbox_->close();
  }
  IdleWait idle;
  const auto poll_until = [&](const auto& is_done) {
    while (!is_done()) mailbox.poll() ? idle.reset() : idle.pause();
  };
  if (together) {
    poll_until([&] { return heartbeat.finish_sending() && !mailbox.is_sending(); });
    const auto locked = [&](const auto& call) {
      const std::scoped_lock lock(world.mpi().mutex);
      return call();
    };
    // A rank enters the barrier once its own sends are complete, and goes on receiving until all
    // ranks have entered.
    MPI_Request barrier = MPI_REQUEST_NULL;
    if (locked([&] { return succeeded(MPI_Ibarrier(MPI_COMM_WORLD, &barrier)); }))
      poll_until(
          [&] { return locked([&] { return is_complete(barrier); }) && !mailbox.is_receiving(); });
    memory.close();
  } else {
    constexpr double kLongestWaitForSends = 0.5;
    const Stopwatch clock;
    poll_until([&] { return !mailbox.is_sending() || clock.seconds() > kLongestWaitForSends; });
  }
  mailbox.close();
}

}  // namespace mpitrace
