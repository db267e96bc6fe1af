#pragma once

#include "common/protocol/team.h"
#include "master/report/run_record.h"

namespace mpitrace {

// Adds the measurements that teams report to the run's record.
class TeamRecorder {
 public:
  // The last of `teams` may be the master's own, if it is in no other.
  TeamRecorder(RunRecord& record, const std::vector<Team>& teams, double now);

  void add(int team, int picture, WorkRecord work);
  // Counts the time that teams spent in no phase, such as waiting for the last, as tracing. A movie
  // gets its first scene's settings, and a hash of all its scenes.
  void close(TeamWork work, double now);

 private:
  RunRecord& record_;
  std::vector<double> shares_;
  double start_s_;
  Phases phases_before_;
  // The key is a picture, and the value its scene's inputs and fingerprint.
  std::map<int, std::pair<std::string, std::string>> identities_;
  NamedValues first_settings_;
};

}  // namespace mpitrace
