#include "master/teams/team_plan.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "master/schedule/plan.h"

namespace mpitrace {
namespace {

// A team is a range of the ranks, once those are sorted by node. This lists where each one ends.
using TeamEnds = std::vector<int>;

// The first teams are the larger ones, since the very first may lose the master.
TeamEnds even_teams(int ranks, int teams) {
  TeamEnds ends(teams);
  for (int team = 0; team < teams; ++team)
    ends[team] = static_cast<int>((std::int64_t{ranks} * (team + 1) + teams - 1) / teams);
  return ends;
}

TeamEnds teams_of_size(int ranks, int size) {
  TeamEnds ends;
  for (int end = size; end < ranks; end += size) ends.push_back(end);
  ends.push_back(ranks);
  return ends;
}

// Small nodes are put together, so that a leader that does not render costs its team little.
TeamEnds teams_of_nodes(const std::vector<int>& nodes) {
  const auto ranks = static_cast<int>(nodes.size());
  TeamEnds ends;
  for (int start = 0, end = 1; end <= ranks; ++end) {
    if (end == ranks ||
        (nodes[end] != nodes[end - 1] && end - start > kMaxRanksForARenderingDealer))
      ends.push_back(start = end);
  }
  return ends;
}

// Estimates the job's time, in units of one rank's time for a picture. By Amdahl's law, a picture
// takes a team its serial part and a share of the rest. Since pictures differ, teams do not end
// together either.
double estimate_time(const TeamRequest& request, int ranks, int teams) {
  const double serial = request.work == TeamWork::kScenes ? 0.1 : 0.001;
  constexpr double kUnevenEnd = 0.25;
  const int rounds = (request.pictures + teams - 1) / teams;
  const int smallest_team = ranks / teams;
  return (rounds + (teams > 1 ? kUnevenEnd : 0)) * (serial + (1 - serial) / smallest_team);
}

bool fits_in_memory(const TeamEnds& ends, const std::vector<int>& nodes,
                    const std::vector<ProbeResult>& ranks, std::uint64_t scene_bytes) {
  std::uint64_t needed = 0;
  auto team_end = ends.begin();
  for (int i = 0; i < std::ssize(nodes); ++i) {
    const bool starts_node = i == 0 || nodes[i] != nodes[i - 1];
    const bool starts_team = i == *team_end;
    if (starts_team) ++team_end;
    if (starts_node) needed = scene_bytes;
    if (starts_node || !starts_team) continue;
    needed += scene_bytes;
    if (needed > ranks[nodes[i]].available_bytes) return false;
  }
  return true;
}

}  // namespace

TeamPlan plan_teams(const std::vector<ProbeResult>& ranks, const TeamRequest& request) {
  const auto count = static_cast<int>(ranks.size());
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int rank) { return ranks[rank].node; });
  std::vector<int> nodes(count);
  std::ranges::transform(order, nodes.begin(), [&](int rank) { return ranks[rank].node; });

  TeamPlan plan;
  TeamEnds ends = {count};
  if (request.team_size > 0) {
    ends = teams_of_size(count, request.team_size);
  } else if (request.work == TeamWork::kBlocks) {
    ends = teams_of_nodes(nodes);
  } else {
    const int rendering = request.master_renders ? count : count - 1;
    std::multimap<double, int> by_time;
    for (int teams = std::min(rendering, request.pictures); teams > 0; --teams)
      by_time.emplace(estimate_time(request, rendering, teams), teams);
    for (const auto& [time, teams] : by_time) {
      ends = even_teams(count, teams);
      if (fits_in_memory(ends, nodes, ranks, request.scene_bytes)) break;
      plan.is_limited_by_memory = true;
    }
  }

  int next = request.master_renders || ends.size() == 1 ? 0 : 1;
  for (const int end : ends) {
    Team team;
    for (; next < end; ++next) team.push_back({order[next], ranks[order[next]].threads});
    if (!team.empty()) plan.teams.push_back(std::move(team));
  }
  return plan;
}

}  // namespace mpitrace
