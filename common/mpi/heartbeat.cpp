#include "common/mpi/heartbeat.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <optional>
#include <thread>

#include "common/mpi/calls.h"
#include "common/mpi/failure_detector.h"

namespace mpitrace {

class Heartbeat::Thread {
 public:
  explicit Thread(const World& world)
      : world_(world),
        timeouts_(world.shared().timeouts),
        sends_(!world.is_threaded() ? 0
               : is_master()        ? world.size() - 1
                                    : 1),
        detector_(peers()) {
    if (peers() > 0) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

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
    pace_changed_.notify_all();
  }

  // Heartbeats arrive in order, so none is left once the last has.
  bool finish_sending() {
    const std::scoped_lock lock(world_.shared().mutex);
    if (peers() == 0) return true;
    detector_.listen([this] { return receive(); });
    bool ended = true;
    for (int peer = 0; peer < peers(); ++peer) {
      if (sends_[peer].beat != Beat::kLast) send(peer, Beat::kLast);
      ended &= sends_[peer].beat == Beat::kLast && is_over(sends_[peer].request) &&
               detector_.latest(peer) == Beat::kLast;
    }
    return ended || !acknowledge_deaths().empty();
  }

 private:
  struct Send {
    Beat beat = Beat::kRunning;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static constexpr double kBeatsInATimeout = 6;
  static constexpr double kLongestTick = 0.2;

  bool is_master() const { return world_.rank() == kMasterRank; }
  int peers() const { return static_cast<int>(sends_.size()); }
  int rank_of(int peer) const { return is_master() ? peer + 1 : kMasterRank; }

  // The period suits the shorter time-out that a signal brings, so that one takes effect at once.
  double period() const {
    return std::min(timeouts_.time_to_lose_worker(), timeouts_.longest_healthy_call()) /
           kBeatsInATimeout;
  }

  // Time is counted in ticks, so that none passes while the whole job is suspended.
  void run(const std::stop_token& stop) try {
    while (true) {
      std::unique_lock lock(state_mutex_);
      const double pace = period();
      const double tick = std::min(kLongestTick, pace);
      const bool changed = pace_changed_.wait_for(lock, stop, std::chrono::duration<double>(tick),
                                                  [&] { return period() != pace; });
      lock.unlock();
      if (stop.stop_requested() || !exchange(changed ? 0 : tick)) return;
      judge();
    }
  } catch (const std::exception& error) {
    world_.fail(describe_failure(error).message);
  }

  // Returns false once it has been stopped.
  bool exchange(double seconds) {
    const std::scoped_lock lock(world_.shared().mutex);
    // The main thread may have finalized MPI meanwhile.
    if (with_state([](State& state) { return state.stopped; })) return false;
    dead_ = acknowledge_deaths();
    detector_.advance(seconds);
    detector_.listen([this] { return receive(); });
    silences_.resize(peers());
    for (int peer = 0; peer < peers(); ++peer) silences_[peer] = detector_.silence(peer);
    since_beat_ += seconds;
    if (since_beat_ < period()) return true;
    since_beat_ = 0;
    const Beat beat = timeouts_.is_stopping() ? Beat::kStopping : Beat::kRunning;
    for (int peer = 0; peer < peers(); ++peer) send(peer, beat);
    return true;
  }

  // It sends nothing while the heartbeat before is still going.
  void send(int peer, Beat beat) {
    Send& slot = sends_[peer];
    if (!is_over(slot.request)) return;
    slot = {beat, MPI_REQUEST_NULL};
    MPI_Isend(&slot.beat, 1, MPI_BYTE, rank_of(peer), kHeartbeatTag, MPI_COMM_WORLD, &slot.request);
  }

  std::optional<FailureDetector::Received> receive() {
    while (true) {
      int found = 0;
      MPI_Status status;
      // A plain probe would find a dead rank's last heartbeat for ever, as no receive can take it.
      MPI_Message message = MPI_MESSAGE_NULL;
      const int code =
          MPI_Improbe(MPI_ANY_SOURCE, kHeartbeatTag, MPI_COMM_WORLD, &found, &message, &status);
      if (code != MPI_SUCCESS || found == 0) return std::nullopt;
      // A message this small has arrived whole.
      Beat beat = Beat::kRunning;
      if (MPI_Mrecv(&beat, 1, MPI_BYTE, &message, MPI_STATUS_IGNORE) != MPI_SUCCESS) continue;
      if (beat == Beat::kStopping) timeouts_.note_stopping_peer();
      return {{is_master() ? status.MPI_SOURCE - 1 : 0, beat}};
    }
  }

  void judge() {
    std::unique_lock lock(state_mutex_);
    const double timeout =
        state_.tolerant ? timeouts_.time_to_lose_worker() : world_.time_to_give_up();
    state_.lost.clear();
    for (int peer = 0; peer < peers(); ++peer) {
      const bool dead = std::ranges::count(dead_, rank_of(peer)) > 0;
      if (dead || silences_[peer] > timeout) state_.lost.push_back({rank_of(peer), dead});
    }
    if (state_.lost.empty() || state_.tolerant || state_.stopped) return;
    const auto [rank, dead] = state_.lost[0];
    lock.unlock();
    const std::string cause = dead ? "it has died" : fmt::format("silent for {:.0f} s", timeout);
    world_.give_up_waiting(is_master()
                               ? fmt::format("rank {} was lost during set-up: {}", rank, cause)
                               : "the master is lost: " + cause);
  }

  const World& world_;
  Timeouts& timeouts_;
  // MPI's lock guards these two.
  std::vector<Send> sends_;
  FailureDetector detector_;

  std::mutex state_mutex_;
  std::condition_variable_any pace_changed_;
  State state_;

  std::vector<int> dead_;
  std::vector<double> silences_;
  double since_beat_ = 0;
  std::jthread thread_;
};

Heartbeat::Heartbeat(const World& world)
    : world_(world), thread_(std::make_unique<Thread>(world)) {}
Heartbeat::~Heartbeat() = default;

void Heartbeat::agree_on_timeout(double seconds) {
  if (world_.size() == 1 || is_simulated()) return;
  // The master does not wait longer for this very call than it was asked to.
  if (world_.rank() == kMasterRank) thread_->set_timeout(seconds);
  std::array<double, 3> most = {seconds, world_.is_threaded() ? 1.0 : 0,
                                world_.is_threaded() ? 0 : 1.0};
  run_collective(world_, [&](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_DOUBLE, MPI_MAX,
                          MPI_COMM_WORLD, request);
  });
  const auto [timeout, some_have_one, some_have_none] = most;
  if (some_have_one > 0 && some_have_none > 0 && world_.rank() == kMasterRank)
    world_.fail(
        "only some ranks have a heartbeat; give MPITRACE_HEARTBEAT to all, as mpirun -x does");
  thread_->set_timeout(timeout);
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
