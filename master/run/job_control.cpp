#include "master/run/job_control.h"

#include <set>

#include "common/protocol/rank_state.h"
#include "common/protocol/wire.h"
#include "master/schedule/plan.h"

namespace mpitrace {

void JobControl::tell_workers(const Message& message) {
  const std::string bytes = pack(message);
  for (int rank = 1; rank < rank_.world.size(); ++rank) rank_.mailbox.send(rank, bytes);
}

// The heartbeat ends the job if a rank is lost meanwhile.
template <class Answer, class Take>
void JobControl::await_all(const Take& take) {
  IdleWait idle;
  for (int answers = 1; answers < rank_.world.size();) {
    const std::optional<RawMessage> incoming = rank_.mailbox.poll();
    incoming ? idle.reset() : idle.pause();
    if (!incoming) continue;
    const Message message = unpack(incoming->bytes);
    if (const auto* signalled = std::get_if<StopSignal>(&message))
      rank_.peers_signal = signalled->number;
    if (const auto* answer = std::get_if<Answer>(&message)) {
      take(incoming->sender, *answer);
      ++answers;
    }
  }
}

std::vector<ProbeResult> JobControl::probe(const Probe& probe) {
  tell_workers(probe);
  std::vector<ProbeResult> results(rank_.world.size());
  results[kMasterRank] = answer_probe({}, rank_.world);
  await_all<ProbeResult>([&](int rank, const ProbeResult& result) { results[rank] = result; });
  return results;
}

void JobControl::form_teams(const std::vector<Team>& teams, const JoinTeam& common,
                            AutoToggle leaders_render) {
  const bool all_alone = std::ssize(teams) == rank_.world.size();
  JoinTeam own;
  for (const Team& team : teams) {
    const JoinTeam for_member{common.work, team[0].rank, static_cast<int>(team.size()), all_alone};
    for (const RankThreads& member : std::span(team).subspan(1))
      rank_.mailbox.send(member.rank, pack(for_member));
    JoinTeam for_leader = for_member;
    for_leader.ranks = team;
    for_leader.leader_renders = should_dealer_render(leaders_render, team.size());
    if (team[0].rank == kMasterRank) {
      own = for_leader;
      continue;
    }
    for_leader.master_s = common.master_s;
    for_leader.tag = common.tag;
    for_leader.arguments = common.arguments;
    rank_.mailbox.send(team[0].rank, pack(for_leader));
    rank_.heartbeat.watch_team(numbers_of(team));
  }
  join_team(rank_, own);
  await_all<Joined>([](int, const Joined&) {});
}

void JobControl::stop_workers(std::vector<RankRecord>& ranks) {
  rank_.heartbeat.tolerate_losses(true);
  ranks[kMasterRank].config.host = rank_host_name();
  ranks[kMasterRank].usage = measure_usage(rank_);
  tell_workers(Stop{});

  std::set<int> awaited;
  for (int rank = 1; rank < rank_.world.size(); ++rank) awaited.insert(rank);
  const auto is_lost = [&](int rank) {
    return std::ranges::count(lost_, rank, &LostRank::rank) > 0;
  };
  Stopwatch since_loss;
  lost_ = rank_.heartbeat.lost();
  for (IdleWait idle; !std::ranges::all_of(awaited, is_lost); lost_ = rank_.heartbeat.lost()) {
    // A live rank may be waiting for a lost one, in a collective call of the set-up.
    constexpr double kLongestWaitAfterALoss = 5;
    if (lost_.empty() && !has_stuck_workers_) since_loss = {};
    if (since_loss.seconds() > kLongestWaitAfterALoss) {
      has_stuck_workers_ = true;
      break;
    }
    const std::optional<RawMessage> incoming = rank_.mailbox.poll();
    incoming ? idle.reset() : idle.pause();
    if (!incoming) continue;
    const Message message = unpack(incoming->bytes);
    if (const auto* report = std::get_if<FinalReport>(&message)) {
      RankRecord& record = ranks[incoming->sender];
      record.config.host = report->host;
      record.usage = report->usage;
      record.blocks += report->relayed_blocks;
      awaited.erase(incoming->sender);
    }
  }
  for (const LostRank& rank : lost_) ranks[rank.rank].lost = true;
}

void JobControl::shut_down(ExitStatus status) {
  // MPI_Finalize would wait for a rank that it does not know to be dead.
  if (has_stuck_workers_ || rank_.world.must_end_by_abort() ||
      !std::ranges::all_of(lost_, &LostRank::dead))
    rank_.world.abort(status);
  tell_workers(Exit{status, lost_.empty()});
  rank_.shut_down(status, lost_.empty());
}

}  // namespace mpitrace
