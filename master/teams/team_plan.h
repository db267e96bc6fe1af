#pragma once

#include <cstdint>
#include <vector>

#include "common/protocol/folder_probe.h"
#include "common/protocol/team.h"

namespace mpitrace {

// With more ranks, one master cannot deal the blocks of a picture fast enough.
inline constexpr int kMaxRanksForOneDealer = 1024;

struct TeamRequest {
  TeamWork work = TeamWork::kScenes;
  int pictures = 1;
  // With 0, the plan chooses.
  int team_size = 0;
  // If this is false, the master only deals, unless the job is one team.
  bool master_renders = true;
  // A team needs this much memory on each node that it has ranks on.
  std::uint64_t scene_bytes = 0;
};

struct TeamPlan {
  // The master is first in the first team, or else in none.
  std::vector<Team> teams;
  bool is_limited_by_memory = false;
};

// Divides the ranks, by which `ranks` is indexed, into teams. A team's ranks are on as few nodes
// as may be.
TeamPlan plan_teams(const std::vector<ProbeResult>& ranks, const TeamRequest& request);

}  // namespace mpitrace
