#include "master/teams/form_teams.h"

#include "common/formats/text/words.h"
#include "master/output/process_tag.h"

namespace mpitrace {
namespace {

// Every rank looks at each of the files, so only one of each folder is taken, and not too many.
Probe make_probe(const Job& job, const std::vector<std::filesystem::path>& inputs) {
  constexpr std::size_t kMaxFolders = 16;
  Probe probe;
  const auto add = [&](const std::filesystem::path& path, bool is_output) {
    if (const std::optional<ProbedFile> file = probe_file(path, is_output))
      probe.files.push_back(*file);
  };
  if (!job.options.read_options.check) {
    for (const auto& [lock_file, output] : job.lock().lock_files()) {
      if (probe.files.size() < kMaxFolders) add(lock_file, true);
    }
  }
  std::set<std::filesystem::path> folders;
  for (const std::filesystem::path& path : inputs) {
    const std::size_t count = probe.files.size();
    if (count < 2 * kMaxFolders && !folders.contains(path.parent_path())) add(path, false);
    if (probe.files.size() > count) folders.insert(path.parent_path());
  }
  return probe;
}

}  // namespace

std::vector<Team> choose_teams(Job& job, TeamWork work, int pictures,
                               const std::vector<std::filesystem::path>& inputs,
                               std::uint64_t scene_bytes) {
  const Options& options = job.options;
  const Probe probe = work == TeamWork::kBlocks ? Probe{} : make_probe(job, inputs);
  std::vector<ProbeResult> ranks = job.control.probe(probe);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    job.record.ranks[rank].config.host = ranks[rank].host;
    if (const std::uint64_t memory = options.read_options.memory_bytes; memory > 0)
      ranks[rank].available_bytes = std::min(ranks[rank].available_bytes, memory);
    ranks[rank].threads = threads_of_rank(options.threads, ranks[rank].threads);
  }
  TeamRequest request{work, pictures, options.team_size, true, scene_bytes};
  TeamPlan plan = plan_teams(ranks, request);
  // Dealing pictures to a few teams is little work, and a small team would miss the master.
  const std::size_t served =
      work == TeamWork::kBlocks ? ranks.size() : std::max(plan.teams.size(), plan.teams[0].size());
  request.master_renders = should_dealer_render(options.master_renders, served);
  if (!request.master_renders) plan = plan_teams(ranks, request);
  const auto apart = std::ranges::find_if(
      plan.teams, [&](const Team& team) { return ranks[team[0].rank].unshared >= 0; });
  if (apart != plan.teams.end()) {
    const int leader = apart->front().rank;
    const ProbedFile& file = probe.files.at(ranks[leader].unshared);
    const std::string folder = std::filesystem::path(file.path).parent_path();
    print_note(
        options,
        fmt::format("rank {} on {} does not share rank 0's folder {}, so all ranks go on as "
                    "one team, and only rank 0 reads and writes",
                    leader, printable(ranks[leader].host),
                    printable(folder.empty() ? std::filesystem::current_path().string() : folder)));
    request.team_size = static_cast<int>(ranks.size());
    plan = plan_teams(ranks, request);
  } else if (plan.is_limited_by_memory) {
    print_note(options, fmt::format("a scene may need {} MiB, so the nodes' memory allows only {}; "
                                    "--team-size overrides that",
                                    scene_bytes >> 20U, counted(plan.teams.size(), "team")));
  }
  job.record.teams = static_cast<int>(plan.teams.size());
  return plan.teams;
}

JoinTeam form_teams(Job& job, TeamWork work, std::vector<Team> teams) {
  RunRecord& record = job.record;
  record.ranks[kMasterRank].team = -1;
  for (int team = 0; team < record.teams; ++team) {
    for (const RankThreads& member : teams[team]) record.ranks[member.rank].team = team;
  }
  if (teams[0][0].rank != kMasterRank)
    teams.insert(teams.begin(), {{kMasterRank, job.rank.world.node().share.threads}});
  JoinTeam own{.work = work,
               .ranks = teams[0],
               .master_s = job.since_start.seconds(),
               .tag = process_tag(),
               .arguments = job.leaders_arguments};
  if (teams.size() > 1) job.control.form_teams(teams, own, job.options.master_renders);
  return own;
}

}  // namespace mpitrace
