#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mpitrace {

// What the master deals to the teams.
enum class TeamWork : std::uint8_t {
  // Each leader reads the scenes that it is dealt, and its team builds and renders them.
  kScenes,
  // The job has built one animation, and each team renders the frames that it is dealt.
  kFrames,
  // Each leader takes large blocks of the job's one picture, and deals them on in small ones.
  kBlocks,
};

struct RankThreads {
  int rank = 0;
  int threads = 1;
};

// A team's first rank is its leader.
using Team = std::vector<RankThreads>;

// Makes a rank a member of a team.
struct JoinTeam {
  TeamWork work = TeamWork::kScenes;
  int leader = 0;
  int size = 1;
  // If this is set, all teams have one rank, and need no communicators.
  bool all_alone = false;

  // Only the leader gets the rest.
  Team ranks{};
  bool leader_renders = true;
  // These are the master's clock, its process tag, and its command line without most scenes.
  double master_s = 0;
  std::string tag{};
  std::vector<std::string> arguments{};
};

inline int threads_of(const std::vector<RankThreads>& ranks) {
  int threads = 0;
  for (const RankThreads& each : ranks) threads += each.threads;
  return threads;
}

inline std::vector<int> numbers_of(const std::vector<RankThreads>& ranks) {
  std::vector<int> numbers;
  numbers.reserve(ranks.size());
  for (const RankThreads& each : ranks) numbers.push_back(each.rank);
  return numbers;
}

}  // namespace mpitrace
