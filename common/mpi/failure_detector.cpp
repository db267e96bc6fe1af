#include "common/mpi/failure_detector.h"

#include <algorithm>

namespace mpitrace {

FailureDetector::FailureDetector(int first_peer, int peers, HeartbeatChannel& channel,
                                 Timeouts& timeouts)
    : channel_(channel), timeouts_(timeouts) {
  for (int rank = first_peer; rank < first_peer + peers; ++rank) peers_.try_emplace(rank);
}

void FailureDetector::watch_through(int leader, int rank) {
  Peer& peer = peers_[leader];
  if (rank == leader) return;
  peer.vouches_for.push_back(rank);
  peers_[rank].unvouched_s = 0;
}

// A stop signal cuts the time-out to longest_healthy_call(), if that is shorter. The period always
// suits the shorter of the two, or a healthy rank could look lost as soon as the signal came.
double FailureDetector::period() const {
  constexpr double kBeatsInATimeout = 6;
  return std::min(timeouts_.time_to_lose_worker(), timeouts_.longest_healthy_call()) /
         kBeatsInATimeout;
}

void FailureDetector::tick(double seconds) {
  dead_ = channel_.dead_ranks();
  for (auto& [rank, peer] : peers_) {
    peer.silent_s += seconds;
    if (peer.unvouched_s) *peer.unvouched_s += seconds;
  }
  listen();
  since_sending_s_ += seconds;
  if (since_sending_s_ < period()) return;
  since_sending_s_ = 0;
  const Beat beat = timeouts_.is_stopping() ? Beat::kStopping : Beat::kRunning;
  // A peer counts as missed once a heartbeat is half a period late. That leaves most of the
  // time-out for the direct heartbeats that then begin.
  const double missed_s = 1.5 * period();
  std::vector<Silence> silences;
  for (const auto& [rank, peer] : peers_) {
    if (vouches_ && peer.silent_s > missed_s)
      silences.push_back({rank, static_cast<float>(peer.silent_s)});
  }
  // Under MPICH, each message to a frozen rank on the same node keeps one of the sender's 64
  // buffers, and with none left the sender falls silent too. A peer that wakes speaks first.
  constexpr int kMaxUnanswered = 8;
  for (auto& [rank, peer] : peers_) {
    if ((peer.unvouched_s && *peer.unvouched_s <= missed_s) || peer.unanswered == kMaxUnanswered)
      continue;
    ++peer.unanswered;
    channel_.send(rank, beat, silences);
  }
}

void FailureDetector::take(const HeartbeatChannel::Received& received) {
  if (received.beat == Beat::kStopping) timeouts_.note_stopping_peer();
  // A team's ranks do not all learn of it at the same moment.
  const auto sender = peers_.find(received.rank);
  if (sender == peers_.end()) return;
  sender->second.silent_s = 0;
  sender->second.unanswered = 0;
  sender->second.latest = received.beat;
  if (!received.has_all_silences) return;
  for (const int rank : sender->second.vouches_for) {
    const auto listed = std::ranges::find(received.silences, rank, &Silence::rank);
    const double seconds = listed == received.silences.end() ? 0 : listed->seconds;
    Peer& peer = peers_[rank];
    peer.unvouched_s = seconds;
    if (seconds == 0) peer.unanswered = 0;
    peer.silent_s = std::min(peer.silent_s, seconds);
  }
}

void FailureDetector::listen() {
  // This limit ends the loop even if heartbeats arrive faster than they are taken.
  constexpr std::size_t kMaxBeatsEach = 16;
  std::size_t allowed = kMaxBeatsEach * peers_.size();
  // A receive() that returns nothing may fetch heartbeats, so only a second miss shows that none is
  // waiting.
  for (int misses_in_a_row = 0; misses_in_a_row < 2 && allowed > 0;) {
    const std::optional<HeartbeatChannel::Received> received = channel_.receive();
    misses_in_a_row = received ? 0 : misses_in_a_row + 1;
    if (!received) continue;
    take(*received);
    --allowed;
  }
}

std::vector<int> FailureDetector::peers() const {
  std::vector<int> ranks;
  ranks.reserve(peers_.size());
  for (const auto& [rank, peer] : peers_) ranks.push_back(rank);
  return ranks;
}

std::vector<LostRank> FailureDetector::lost(double timeout) const {
  std::vector<LostRank> ranks;
  for (const auto& [rank, peer] : peers_) {
    const bool dead = std::ranges::count(dead_, rank) > 0;
    if (dead || peer.silent_s > timeout) ranks.push_back({rank, dead});
  }
  return ranks;
}

}  // namespace mpitrace
