#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/mpi/timeouts.h"

namespace mpitrace {

// A heartbeat's one byte says whether its sender runs, has had a stop signal, or sends no more.
enum class Beat : std::uint8_t { kRunning, kStopping, kLast };

struct LostRank {
  int rank = 0;
  // If this is set, MPI has reported the rank's death. Otherwise it is silent, and may be frozen.
  bool dead = false;

  bool operator==(const LostRank&) const = default;
};

// Carries heartbeats between ranks. No call waits.
class HeartbeatChannel {
 public:
  struct Received {
    int rank = 0;
    Beat beat = Beat::kRunning;
  };

  virtual ~HeartbeatChannel() = default;

  virtual void send(int rank, Beat beat) = 0;

  // As with an MPI probe, a call that returns nothing may fetch heartbeats for the next calls.
  virtual std::optional<Received> receive() = 0;

  // Returns all the ranks that are known to have died.
  virtual std::vector<int> dead_ranks() = 0;
};

// A heartbeat failure detector: it sends heartbeats to a rank's peers when they are due, and counts
// how long each peer has been silent. It calls neither MPI nor a clock.
class FailureDetector {
 public:
  // The peers are the `peers` ranks from `first_peer` on.
  FailureDetector(int first_peer, int peers, HeartbeatChannel& channel, Timeouts& timeouts)
      : first_peer_(first_peer), peers_(peers), channel_(channel), timeouts_(timeouts) {}

  // Returns the seconds between two heartbeats. Any thread may call it.
  double period() const;

  // Lets that much time pass, takes the heartbeats that have arrived, and sends those that are due.
  void tick(double seconds);

  // Takes the heartbeats that have arrived.
  void listen();

  // Returns the peers that are dead or have been silent for longer than `timeout` seconds.
  std::vector<LostRank> lost(double timeout) const;

  // Returns the last heartbeat that has come from that peer.
  Beat latest(int rank) const { return peers_[rank - first_peer_].latest; }

 private:
  struct Peer {
    double silent_s = 0;
    Beat latest = Beat::kRunning;
  };

  int first_peer_;
  std::vector<Peer> peers_;
  HeartbeatChannel& channel_;
  Timeouts& timeouts_;
  std::vector<int> dead_;
  double since_sending_s_ = 0;
};

}  // namespace mpitrace
