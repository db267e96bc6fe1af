#include "common/mpi/lifeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <optional>
#include <thread>

#include "common/mpi/calls.h"

namespace mpitrace {
namespace {

constexpr double kPulsesInATimeout = 6;
constexpr double kLongestTick = 0.2;
// In place of a time-out.
constexpr double kLastPulse = -1;
// Set-up and MPI_Finalize have calls that block, and are given this long at least.
constexpr double kShortestPatience = 15;

}  // namespace

class Lifeline::Keeper {
 public:
  explicit Keeper(const World& world) : world_(world) {
    if (world.size() == 1 || !world.is_threaded()) return;
    peers_.resize(is_master() ? world.size() - 1 : 1);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  struct State {
    double timeout = kDefaultTimeout;
    bool tolerant = false;
    std::optional<ExitStatus> leaving;
    std::vector<LostRank> lost;
  };

  template <class Use>
  auto with_state(const Use& use) {
    const std::scoped_lock lock(state_mutex_);
    return use(state_);
  }

  // Pulses arrive in order, so none is left once the last has.
  bool end_pulses() {
    const std::scoped_lock lock(world_.shared().mutex);
    if (peers_.empty()) return true;
    receive_pulses();
    bool ended = true;
    for (Peer& peer : peers_) {
      if (peer.pulse != kLastPulse) send_pulse(peer, kLastPulse);
      ended &= peer.pulse == kLastPulse && is_over(peer.request) && peer.has_ended;
    }
    return ended || !acknowledge_deaths().empty();
  }

 private:
  struct Peer {
    double silence = 0;
    bool has_ended = false;
    // The pulse on its way to it, which says what time-out the sender has.
    double pulse = 0;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  bool is_master() const { return world_.rank() == kMasterRank; }
  int rank_of(const Peer& peer) const {
    return is_master() ? static_cast<int>(&peer - peers_.data()) + 1 : kMasterRank;
  }

  // Time is counted in ticks, so that none passes while the whole job is suspended.
  void run(const std::stop_token& stop) {
    std::condition_variable_any sleeper;
    double stuck = 0;
    while (true) {
      std::unique_lock lock(state_mutex_);
      const double tick = std::min(kLongestTick, state_.timeout / kPulsesInATimeout);
      if (sleeper.wait_for(lock, stop, Seconds(tick), [&] { return stop.stop_requested(); }))
        return;
      const State state = state_;
      lock.unlock();

      stuck = !state.leaving && exchange_pulses(state.timeout, tick) ? 0 : stuck + tick;
      if (stuck <= std::max(state.timeout, kShortestPatience)) {
        if (stuck == 0) judge();
      } else if (state.leaving) {
        world_.abort(*state.leaving);
      } else {
        give_up("an MPI call does not return");
      }
    }
  }

  // Returns false if MPI was busy.
  bool exchange_pulses(double timeout, double tick) {
    const std::unique_lock lock(world_.shared().mutex, Seconds(tick));
    // The other thread may have finalized MPI meanwhile.
    if (!lock || with_state([](State& state) { return state.leaving.has_value(); })) return false;
    for (Peer& peer : peers_) peer.silence += tick;
    dead_ = acknowledge_deaths();
    receive_pulses();
    since_pulse_ += tick;
    if (since_pulse_ < timeout / kPulsesInATimeout && timeout == pulsed_timeout_) return true;
    since_pulse_ = 0;
    pulsed_timeout_ = timeout;
    for (Peer& peer : peers_) send_pulse(peer, timeout);
    return true;
  }

  // Unless the one before is still going.
  void send_pulse(Peer& peer, double timeout) {
    if (!is_over(peer.request)) return;
    peer.pulse = timeout;
    peer.request = MPI_REQUEST_NULL;
    MPI_Isend(&peer.pulse, 1, MPI_DOUBLE, rank_of(peer), kPulseTag, MPI_COMM_WORLD, &peer.request);
  }

  void receive_pulses() {
    // The first probe may only set MPI going.
    for (int misses = 0; misses < 2;) {
      int found = 0;
      MPI_Status status;
      // A plain probe would find a dead rank's last pulse for ever, since no receive can take it.
      MPI_Message pulse = MPI_MESSAGE_NULL;
      const int code =
          MPI_Improbe(MPI_ANY_SOURCE, kPulseTag, MPI_COMM_WORLD, &found, &pulse, &status);
      if (code != MPI_SUCCESS || found == 0) {
        ++misses;
        continue;
      }
      // A message this small has arrived whole.
      double timeout = 0;
      if (MPI_Mrecv(&timeout, 1, MPI_DOUBLE, &pulse, MPI_STATUS_IGNORE) != MPI_SUCCESS) continue;
      Peer& peer = peers_[is_master() ? status.MPI_SOURCE - 1 : 0];
      const std::scoped_lock lock(state_mutex_);
      peer.silence = 0;
      peer.has_ended = timeout == kLastPulse;
      if (!is_master() && !peer.has_ended) state_.timeout = timeout;
    }
  }

  void judge() {
    std::unique_lock lock(state_mutex_);
    // Giving up on a worker costs little, but giving up on the job costs much.
    const double timeout =
        state_.tolerant ? state_.timeout : std::max(state_.timeout, kShortestPatience);
    state_.lost.clear();
    for (Peer& peer : peers_) {
      const bool dead = std::ranges::count(dead_, rank_of(peer)) > 0;
      if (dead || peer.silence > timeout) state_.lost.push_back({rank_of(peer), dead});
    }
    if (state_.lost.empty() || state_.tolerant || state_.leaving) return;
    const int rank = state_.lost[0].rank;
    lock.unlock();
    give_up(is_master() ? fmt::format("rank {} was lost during set-up", rank)
                        : "the master is lost");
  }

  [[noreturn]] void give_up(const std::string& cause) const {
    std::fprintf(stderr, "mpitrace: error: rank %d: %s\n", world_.rank(), cause.c_str());
    world_.abort(ExitStatus::kFailure);
  }

  using Seconds = std::chrono::duration<double>;

  const World& world_;
  std::mutex state_mutex_;
  State state_;
  std::vector<Peer> peers_;
  std::vector<int> dead_;
  double since_pulse_ = 0;
  double pulsed_timeout_ = 0;
  std::jthread thread_;
};

Lifeline::Lifeline(const World& world) : keeper_(std::make_unique<Keeper>(world)) {}
Lifeline::~Lifeline() = default;

void Lifeline::set_timeout(double seconds) {
  keeper_->with_state([&](Keeper::State& state) { state.timeout = seconds; });
}

void Lifeline::tolerate_losses(bool tolerate) {
  keeper_->with_state([&](Keeper::State& state) { state.tolerant = tolerate; });
}

std::vector<LostRank> Lifeline::lost() const {
  return keeper_->with_state([](Keeper::State& state) { return state.lost; });
}

bool Lifeline::end_pulses() { return keeper_->end_pulses(); }

void Lifeline::start_leaving(ExitStatus status) {
  keeper_->with_state([&](Keeper::State& state) { state.leaving = status; });
}

}  // namespace mpitrace
