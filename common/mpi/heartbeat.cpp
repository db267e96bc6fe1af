#include "common/mpi/heartbeat.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <map>
#include <optional>
#include <thread>

#include "common/mpi/calls.h"

namespace mpitrace {
namespace {

// A heartbeat's first element holds the Beat in place of a rank, and the silences follow it. The
// caller must hold the MPI lock.
class MpiHeartbeatChannel final : public HeartbeatChannel {
 public:
  // A heartbeat is dropped while the previous one to that rank is still in flight. One with so many
  // silences that MPI might not send it eagerly goes without them, and vouches for no rank.
  void send(int rank, Beat beat, std::span<const Silence> silences) override {
    Send& slot = sends_[rank];
    if (!is_complete(slot.request)) return;
    slot = {beat, {{static_cast<int>(beat)}}};
    if (silences.size() <= kMaxSilences) {
      slot.elements.insert(slot.elements.end(), silences.begin(), silences.end());
    } else {
      slot.elements[0].seconds = kVouchesForNone;
    }
    MPI_Isend(slot.elements.data(), static_cast<int>(slot.elements.size() * sizeof(Silence)),
              MPI_BYTE, rank, kHeartbeatTag, MPI_COMM_WORLD, &slot.request);
  }

  // Sends Beat::kLast to that rank once, and returns whether the send is complete.
  bool send_last(int rank) {
    Send& slot = sends_[rank];
    if (slot.beat != Beat::kLast) send(rank, Beat::kLast, {});
    return slot.beat == Beat::kLast && is_complete(slot.request);
  }

  std::optional<Received> receive() override {
    while (true) {
      int found = 0;
      MPI_Status status;
      // A plain probe would find a dead rank's last heartbeat for ever, as no receive can take it.
      MPI_Message message = MPI_MESSAGE_NULL;
      const int code =
          MPI_Improbe(MPI_ANY_SOURCE, kHeartbeatTag, MPI_COMM_WORLD, &found, &message, &status);
      if (code != MPI_SUCCESS || found == 0) return std::nullopt;
      int bytes = 0;
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      // A message this small has arrived in full, so the receive does not block.
      std::array<Silence, 1 + kMaxSilences> elements;
      if (MPI_Mrecv(elements.data(), bytes, MPI_BYTE, &message, MPI_STATUS_IGNORE) != MPI_SUCCESS)
        continue;
      return Received{status.MPI_SOURCE,
                      static_cast<Beat>(elements[0].rank),
                      {elements.begin() + 1, elements.begin() + bytes / sizeof(Silence)},
                      elements[0].seconds != kVouchesForNone};
    }
  }

  std::vector<int> dead_ranks() override { return acknowledge_deaths(); }

 private:
  static constexpr std::size_t kMaxSilences = 64;
  static constexpr float kVouchesForNone = -1;

  struct Send {
    Beat beat = Beat::kRunning;
    std::vector<Silence> elements;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  std::map<int, Send> sends_;
};

}  // namespace

class Heartbeat::Thread {
 public:
  explicit Thread(const World& world)
      : world_(world),
        timeouts_(world.mpi().timeouts),
        peers_(!world.allows_heartbeat() ? 0
               : is_master()             ? world.size() - 1
                                         : 1),
        detector_(is_master() ? kMasterRank + 1 : kMasterRank, peers_, channel_, timeouts_) {
    if (peers_ > 0) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  // The main thread and the heartbeat's thread share this state, under state_mutex_.
  struct State {
    bool tolerant = false;
    bool stopped = false;
    std::vector<LostRank> lost;
  };

  template <class Use>
  auto with_state(const Use& use) {
    const std::scoped_lock lock(state_mutex_);
    return use(state_);
  }

  void set_timeout(double seconds) {
    with_state([&](State&) { timeouts_.set_worker_timeout(seconds); });
    period_changed_.notify_all();
  }

  template <class Change>
  void change_peers(const Change& change) {
    const std::scoped_lock lock(world_.mpi().mutex);
    if (peers_ > 0) change(detector_);
  }

  // A peer's heartbeats arrive in order, so none is in flight once its Beat::kLast has come.
  bool finish_sending() {
    const std::scoped_lock lock(world_.mpi().mutex);
    if (peers_ == 0) return true;
    detector_.listen();
    bool ended = true;
    for (const int rank : detector_.peers())
      ended &= channel_.send_last(rank) && detector_.latest(rank) == Beat::kLast;
    return ended || !channel_.dead_ranks().empty();
  }

 private:
  static constexpr double kLongestTick = 0.2;

  bool is_master() const { return world_.rank() == kMasterRank; }

  // Time is counted in ticks, so that none passes while the whole job is suspended.
  void run(const std::stop_token& stop) try {
    while (true) {
      std::unique_lock lock(state_mutex_);
      const double period = detector_.period();
      const double seconds = std::min(kLongestTick, period);
      const bool changed =
          period_changed_.wait_for(lock, stop, std::chrono::duration<double>(seconds),
                                   [&] { return detector_.period() != period; });
      lock.unlock();
      if (stop.stop_requested() || !tick(changed ? 0 : seconds)) return;
    }
  } catch (const std::exception& error) {
    world_.fail(describe_failure(error).message);
  }

  // Ends the job on a loss that is not tolerated. Returns false once stop() has been called.
  bool tick(double seconds) {
    std::unique_lock mpi_lock(world_.mpi().mutex);
    // The main thread may have finalized MPI meanwhile.
    if (with_state([](State& state) { return state.stopped; })) return false;
    detector_.tick(seconds);

    std::unique_lock state_lock(state_mutex_);
    const double timeout = world_.time_to_give_up();
    state_.lost = detector_.lost(timeouts_.time_to_lose_worker());
    std::vector<LostRank> fatal = detector_.lost(timeout);
    std::erase_if(fatal, [&](const LostRank& peer) {
      return is_master() ? state_.tolerant : peer.rank != kMasterRank;
    });
    if (fatal.empty() || state_.stopped) return true;
    const auto [rank, dead] = fatal[0];
    state_lock.unlock();
    mpi_lock.unlock();
    const std::string cause = dead ? "it has died" : fmt::format("silent for {:.0f} s", timeout);
    world_.give_up_waiting(is_master()
                               ? fmt::format("rank {} was lost during set-up: {}", rank, cause)
                               : "the master is lost: " + cause);
  }

  const World& world_;
  Timeouts& timeouts_;
  const int peers_;
  // The MPI lock guards the channel and the detector.
  MpiHeartbeatChannel channel_;
  FailureDetector detector_;

  std::mutex state_mutex_;
  std::condition_variable_any period_changed_;
  State state_;

  std::jthread thread_;
};

Heartbeat::Heartbeat(const World& world)
    : world_(world), thread_(std::make_unique<Thread>(world)) {}
Heartbeat::~Heartbeat() = default;

void Heartbeat::agree_on_timeout(double seconds) {
  if (world_.size() == 1 || is_simulated()) return;
  // The master applies the time-out first, so that it bounds the wait for this very call.
  if (world_.rank() == kMasterRank) thread_->set_timeout(seconds);
  // One MPI_MAX spreads the time-out, and finds whether any rank has a heartbeat and any has none.
  const double has_one = world_.allows_heartbeat() ? 1 : 0;
  const auto [timeout, some_have_one, some_have_none] =
      maxima_of<3>(world_, MPI_COMM_WORLD, {seconds, has_one, 1 - has_one});
  if (some_have_one > 0 && some_have_none > 0 && world_.rank() == kMasterRank)
    world_.fail(
        "only some ranks have a heartbeat; give MPITRACE_HEARTBEAT to all, as mpirun -x does");
  thread_->set_timeout(timeout);
}

void Heartbeat::watch_team(std::span<const int> ranks) {
  thread_->change_peers([&](FailureDetector& detector) {
    const bool leads = ranks[0] == world_.rank();
    if (leads && world_.rank() != kMasterRank) detector.start_vouching();
    for (const int rank : ranks.subspan(1)) detector.watch_through(leads ? rank : ranks[0], rank);
  });
}

void Heartbeat::follow(int leader) {
  thread_->change_peers(
      [&](FailureDetector& detector) { detector.watch_through(leader, kMasterRank); });
}

void Heartbeat::tolerate_losses(bool tolerate) {
  thread_->with_state([&](Thread::State& state) { state.tolerant = tolerate; });
}

std::vector<LostRank> Heartbeat::lost() const {
  return thread_->with_state([](Thread::State& state) { return state.lost; });
}

void Heartbeat::stop() {
  thread_->with_state([](Thread::State& state) { state.stopped = true; });
}

bool Heartbeat::finish_sending() { return thread_->finish_sending(); }

}  // namespace mpitrace
