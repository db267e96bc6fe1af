#pragma once

#include "common/base/available_memory.h"
#include "common/mpi/rank.h"
#include "common/protocol/messages.h"

// What a rank tells the master about itself. The master asks itself the same.
namespace mpitrace {

inline ProbeResult answer_probe(const Probe& probe, const World& world) {
  const Node& node = world.node();
  return {rank_host_name(), node.first_rank, node.share.threads,
          node.first_rank == world.rank() ? available_memory_bytes() : 0, find_unshared(probe)};
}

inline void note_ready_to_trace(Rank& rank) {
  if (!rank.ready_cpu_s) rank.ready_cpu_s = process_cpu_seconds();
}

inline ResourceUsage measure_usage(const Rank& rank) {
  const std::uint64_t bytes_sent = rank.mailbox.bytes_sent() + rank.bytes_broadcast;
  // Simulated ranks have no process of their own.
  if (is_simulated()) return {0, 0, bytes_sent, 0};
  const double cpu_s = process_cpu_seconds();
  return {cpu_s - rank.ready_cpu_s.value_or(0), cpu_s, bytes_sent, peak_resident_bytes()};
}

// Sets the rank's heartbeats and its set-up group up for the team. For TeamWork::kScenes the call
// is collective.
inline void join_team(Rank& rank, const JoinTeam& team) {
  World& world = rank.world;
  if (team.leader == world.rank()) {
    rank.heartbeat.watch_team(numbers_of(team.ranks));
  } else {
    rank.heartbeat.follow(team.leader);
  }
  if (team.work != TeamWork::kScenes) return;
  team.all_alone ? world.leave_group() : world.split_into_teams(team.leader, team.size);
  // The other teams can do without this one, unless the master is in it.
  if (team.leader != kMasterRank) rank.tolerate_hanging();
}

}  // namespace mpitrace
