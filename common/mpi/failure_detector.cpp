#include "common/mpi/failure_detector.h"

namespace mpitrace {

void FailureDetector::advance(double seconds) {
  for (Peer& peer : peers_) peer.silence += seconds;
}

void FailureDetector::listen(const std::function<std::optional<Received>()>& poll) {
  // Peers that send faster than we receive must not keep us here.
  constexpr std::size_t kMaxBeatsEach = 16;
  std::size_t allowed = kMaxBeatsEach * peers_.size();
  for (int misses_in_a_row = 0; misses_in_a_row < 2 && allowed > 0;) {
    const std::optional<Received> received = poll();
    misses_in_a_row = received ? 0 : misses_in_a_row + 1;
    if (!received) continue;
    peers_[received->peer] = {0, received->beat};
    --allowed;
  }
}

}  // namespace mpitrace
