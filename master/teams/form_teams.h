#pragma once

#include "master/run/job.h"
#include "master/teams/team_plan.h"

namespace mpitrace {

// Probes the ranks, and plans teams for that many pictures, each of which needs `scene_bytes` on a
// node. Unless the work is kBlocks, leaders must see the job's output folders and these `inputs` as
// the master does. If any does not, the job is one team, and a note says why.
std::vector<Team> choose_teams(Job& job, TeamWork work, int pictures,
                               const std::vector<std::filesystem::path>& inputs = {},
                               std::uint64_t scene_bytes = 0);

// Makes the ranks join their teams, and returns what the master must know of its own. If the master
// is in none of them, it gets one to itself.
JoinTeam form_teams(Job& job, TeamWork work, std::vector<Team> teams);

}  // namespace mpitrace
