#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "common/mpi/timeouts.h"

namespace mpitrace {

// A heartbeat says whether its sender runs, has had a stop signal, or sends no more.
enum class Beat : std::uint8_t { kRunning, kStopping, kLast };

// A leader's heartbeat also lists those of its peers that it has missed. It vouches for the others.
struct Silence {
  int rank = 0;
  float seconds = 0;
};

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
    std::vector<Silence> silences{};
    // If this is false, the list was too long to send.
    bool has_all_silences = true;
  };

  virtual ~HeartbeatChannel() = default;

  virtual void send(int rank, Beat beat, std::span<const Silence> silences) = 0;

  // As with an MPI probe, a call that returns nothing may fetch heartbeats for the next calls.
  virtual std::optional<Received> receive() = 0;

  // Returns all the ranks that are known to have died.
  virtual std::vector<int> dead_ranks() = 0;
};

// A heartbeat failure detector: it sends heartbeats to a rank's peers when they are due, and counts
// how long each peer has been silent. It calls neither MPI nor a clock.
//
// The master and a team's member know of each other through the team's leader. They exchange
// heartbeats themselves only while the leader does not vouch for them.
class FailureDetector {
 public:
  // The peers are the `peers` ranks from `first_peer` on.
  FailureDetector(int first_peer, int peers, HeartbeatChannel& channel, Timeouts& timeouts);

  // Makes `leader` a peer that vouches for `rank`. A leader adds a member by naming it twice.
  void watch_through(int leader, int rank);
  // Makes this rank's heartbeats list the peers that it has missed.
  void start_vouching() { vouches_ = true; }

  // Returns the seconds between two heartbeats. Any thread may call it.
  double period() const;

  // Lets that much time pass, takes the heartbeats that have arrived, and sends those that are due.
  void tick(double seconds);

  // Takes the heartbeats that have arrived.
  void listen();

  std::vector<int> peers() const;
  // Returns the peers that are dead or have been silent for longer than `timeout` seconds.
  std::vector<LostRank> lost(double timeout) const;

  // Returns the last heartbeat that has come from that peer.
  Beat latest(int rank) const { return peers_.at(rank).latest; }

 private:
  struct Peer {
    double silent_s = 0;
    // This counts the heartbeats that it has been sent since it was last known to be alive.
    int unanswered = 0;
    Beat latest = Beat::kRunning;
    // This is the peer's silence as its leader tells it. It is empty if no leader does.
    std::optional<double> unvouched_s;
    std::vector<int> vouches_for;
  };

  void take(const HeartbeatChannel::Received& received);

  std::map<int, Peer> peers_;
  HeartbeatChannel& channel_;
  Timeouts& timeouts_;
  std::vector<int> dead_;
  double since_sending_s_ = 0;
  bool vouches_ = false;
};

}  // namespace mpitrace
