#include "master/teams/team_plan.h"

#include <gmock/gmock.h>

#include <set>

#include "tests/support/random.h"

namespace mpitrace {
namespace {

using testing::ElementsAre;

// Each node has 100 bytes to spare. With `round_robin`, rank r is on the node r % nodes.
std::vector<ProbeResult> cluster_of(int nodes, int ranks_each, bool round_robin = false) {
  std::vector<ProbeResult> ranks;
  ranks.reserve(nodes * ranks_each);
  for (int rank = 0; rank < nodes * ranks_each; ++rank)
    ranks.push_back({"", round_robin ? rank % nodes : rank / ranks_each * ranks_each, 1, 100});
  return ranks;
}

std::vector<std::vector<int>> ranks_in(const TeamPlan& plan) {
  std::vector<std::vector<int>> ranks(plan.teams.size());
  std::ranges::transform(plan.teams, ranks.begin(), numbers_of);
  return ranks;
}

TEST(TeamPlan, ManyPicturesGetTeamsOfOne) {
  EXPECT_EQ(plan_teams(cluster_of(1, 2), {.pictures = 200}).teams.size(), 2U);
  EXPECT_EQ(plan_teams(cluster_of(4, 64), {.pictures = 5000, .master_renders = false}).teams.size(),
            255U);
}

TEST(TeamPlan, FewPicturesGetLargerTeamsThatEndTogether) {
  const TeamPlan plan = plan_teams(cluster_of(16, 64), {.pictures = 40, .master_renders = false});
  EXPECT_EQ(40 % plan.teams.size(), 0U);
  EXPECT_EQ(plan_teams(cluster_of(1, 8), {.pictures = 1}).teams.size(), 1U);
}

TEST(TeamPlan, ANodeHoldsNoMoreScenesThanFit) {
  const TeamPlan plan = plan_teams(cluster_of(2, 8), {.pictures = 1000, .scene_bytes = 45});
  EXPECT_TRUE(plan.is_limited_by_memory);
  EXPECT_THAT(ranks_in(plan), ElementsAre(ElementsAre(0, 1, 2, 3), ElementsAre(4, 5, 6, 7),
                                          ElementsAre(8, 9, 10, 11), ElementsAre(12, 13, 14, 15)));
  EXPECT_EQ(plan_teams(cluster_of(2, 8), {.pictures = 1000, .scene_bytes = 999}).teams.size(), 2U);
}

TEST(TeamPlan, TeamsFollowNodesAndNotRankNumbers) {
  EXPECT_THAT(ranks_in(plan_teams(cluster_of(2, 2, true), {.pictures = 9, .team_size = 2})),
              ElementsAre(ElementsAre(0, 2), ElementsAre(1, 3)));
}

TEST(TeamPlan, OnePicturesBlocksGoThroughALeaderOnEachNode) {
  const TeamPlan plan =
      plan_teams(cluster_of(64, 64), {.work = TeamWork::kBlocks, .master_renders = false});
  ASSERT_EQ(plan.teams.size(), 64U);
  EXPECT_EQ(plan.teams[0][0].rank, 1);
  EXPECT_EQ(plan.teams[63][0].rank, 63 * 64);
}

TEST(TeamPlan, EveryWorkerIsInExactlyOneTeam) {
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    const auto ranks = cluster_of(random.integer(1, 9), random.integer(1, 40), round % 2 == 0);
    const TeamRequest request{static_cast<TeamWork>(round % 3), random.integer(1, 300),
                              round % 5 == 0 ? random.integer(1, 50) : 0,
                              ranks.size() == 1 || round % 7 < 4,
                              static_cast<std::uint64_t>(random.integer(0, 120))};
    std::multiset<int> seen;
    const TeamPlan plan = plan_teams(ranks, request);
    for (const std::vector<int>& team : ranks_in(plan)) seen.insert(team.begin(), team.end());
    ASSERT_EQ(seen.count(0), plan.teams[0][0].rank == 0 ? 1U : 0U) << round;
    for (int rank = 1; rank < std::ssize(ranks); ++rank) ASSERT_EQ(seen.count(rank), 1U) << round;
  }
}

}  // namespace
}  // namespace mpitrace
