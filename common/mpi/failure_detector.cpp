#include "common/mpi/failure_detector.h"

#include <algorithm>

namespace mpitrace {

// A stop signal cuts the time-out to longest_healthy_call(), if that is shorter. The period always
// suits the shorter of the two, or a healthy rank could look lost as soon as the signal came.
double FailureDetector::period() const {
  constexpr double kBeatsInATimeout = 6;
  return std::min(timeouts_.time_to_lose_worker(), timeouts_.longest_healthy_call()) /
         kBeatsInATimeout;
}

void FailureDetector::tick(double seconds) {
  dead_ = channel_.dead_ranks();
  for (Peer& peer : peers_) peer.silent_s += seconds;
  listen();
  since_sending_s_ += seconds;
  if (since_sending_s_ < period()) return;
  since_sending_s_ = 0;
  const Beat beat = timeouts_.is_stopping() ? Beat::kStopping : Beat::kRunning;
  for (int peer = 0; peer < std::ssize(peers_); ++peer) channel_.send(first_peer_ + peer, beat);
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
    peers_[received->rank - first_peer_] = {0, received->beat};
    if (received->beat == Beat::kStopping) timeouts_.note_stopping_peer();
    --allowed;
  }
}

std::vector<LostRank> FailureDetector::lost(double timeout) const {
  std::vector<LostRank> ranks;
  for (int peer = 0; peer < std::ssize(peers_); ++peer) {
    const bool dead = std::ranges::count(dead_, first_peer_ + peer) > 0;
    if (dead || peers_[peer].silent_s > timeout) ranks.push_back({first_peer_ + peer, dead});
  }
  return ranks;
}

}  // namespace mpitrace
