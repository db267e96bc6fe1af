#include "master/teams/team_recorder.h"

#include "common/base/hash.h"

namespace mpitrace {

TeamRecorder::TeamRecorder(RunRecord& record, const std::vector<Team>& teams, double now)
    : record_(record), start_s_(now), phases_before_(record.phases) {
  const auto in_teams =
      std::ranges::count_if(record.ranks, [](auto& rank) { return rank.team >= 0; });
  for (const Team& team : teams) {
    shares_.push_back(static_cast<double>(team.size()) / static_cast<double>(in_teams));
    record.leaders.push_back(team[0].rank);
  }
}

void TeamRecorder::add(int team, int picture, WorkRecord work) {
  for (PhaseInterval& interval : work.intervals) interval.team = team;
  for (PictureRecord& each : work.pictures) {
    each.team = team;
    each.order = picture;
  }
  if (!work.inputs.empty()) {
    identities_[picture] = {work.inputs, work.fingerprint};
    if (identities_.begin()->first == picture) first_settings_ = std::move(work.settings);
  }
  record_.add(std::move(work), static_cast<int>(record_.leaders[team]), shares_[team]);
}

void TeamRecorder::close(TeamWork work, double now) {
  Phases& phases = record_.phases;
  double in_phases_s = 0;
  for (const auto& [name, seconds] : kPhases)
    in_phases_s += phases.*seconds - phases_before_.*seconds;
  const double rest_s = std::max(0.0, now - start_s_ - in_phases_s);
  phases.trace_s += rest_s;
  record_.frame_s += rest_s;
  if (work != TeamWork::kScenes) return;

  RunningHash inputs;
  RunningHash fingerprint;
  for (const auto& [picture, identity] : identities_) {
    inputs.add(identity.first);
    fingerprint.add(identity.second);
  }
  record_.inputs = inputs.hex();
  record_.fingerprint = fingerprint.hex();
  record_.settings = std::move(first_settings_);
}

}  // namespace mpitrace
