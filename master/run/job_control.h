#pragma once

#include <vector>

#include "common/mpi/rank.h"
#include "common/protocol/messages.h"
#include "master/report/run_record.h"

namespace mpitrace {

// The master's side of all in messages.h that concerns the whole job: forming teams, and ending.
// Whatever happens, stop_workers() and shut_down() must be the last calls.
class JobControl {
 public:
  explicit JobControl(Rank& rank) : rank_(rank) {}

  // Returns each rank's answer, the master's too.
  std::vector<ProbeResult> probe(const Probe& probe);

  // Every rank must be in one of the teams, and the master must lead its own. Each rank gets
  // `common`, with its team filled in.
  void form_teams(const std::vector<Team>& teams, const JoinTeam& common,
                  AutoToggle leaders_render);

  // Has all the workers call join_packing(). The master must then do its own part.
  void start_packing(const JoinPacking& packing) { tell_workers(packing); }

  // Says that some ranks may never answer again, although they are not lost.
  void note_stuck_workers() { has_stuck_workers_ = true; }

  // Tells the workers to stop, and adds their final reports to `ranks`.
  void stop_workers(std::vector<RankRecord>& ranks);

  // Lets the workers exit with that status. If one is frozen, it aborts the job and never returns.
  void shut_down(ExitStatus status);

 private:
  void tell_workers(const Message& message);
  // Calls take(rank, answer) for each worker's message of that type.
  template <class Answer, class Take>
  void await_all(const Take& take);

  Rank& rank_;
  std::vector<LostRank> lost_;
  bool has_stuck_workers_ = false;
};

}  // namespace mpitrace
