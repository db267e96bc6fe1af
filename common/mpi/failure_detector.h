#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace mpitrace {

// What a heartbeat says of its sender.
enum class Beat : std::uint8_t { kRunning, kStopping, kLast };

// Counts how long each of a rank's peers has been silent. It has no MPI and no clock in it.
class FailureDetector {
 public:
  struct Received {
    int peer = 0;
    Beat beat = Beat::kRunning;
  };

  explicit FailureDetector(int peers) : peers_(peers) {}

  void advance(double seconds);

  // Takes the heartbeats that have arrived. As with an MPI probe, a `poll` that finds none may
  // fetch some from the network for the next calls.
  void listen(const std::function<std::optional<Received>()>& poll);

  double silence(int peer) const { return peers_[peer].silence; }
  Beat latest(int peer) const { return peers_[peer].latest; }

 private:
  struct Peer {
    double silence = 0;
    Beat latest = Beat::kRunning;
  };

  std::vector<Peer> peers_;
};

}  // namespace mpitrace
