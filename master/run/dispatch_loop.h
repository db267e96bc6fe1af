#pragma once

#include "master/cli/options.h"
#include "master/output/strip_buffer.h"
#include "master/report/progress.h"
#include "master/run/worker_pool.h"

namespace mpitrace {

// A signal or the time limit has ended the run early.
class StoppedEarly : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What a run's pictures have in common.
struct DispatchContext {
  const Options& options;
  WorkerPool& pool;
  Checkpoint& checkpoint;
  RunRecord& record;
  const Stopwatch& since_start;
  // Called often, with the share of this job that is stored.
  std::function<void(double)> show_progress;
  double next_save_s;
  // Whether this run has stored any strip.
  bool has_advanced = false;

  // A signal or the time limit, if the run is to stop.
  std::optional<std::string> reason_to_stop() const;
};

// Deals one job's blocks to the ranks, and stores what comes back until it is whole.
// Throws StoppedEarly once the work so far is saved.
void dispatch_blocks(DispatchContext& context, const Batch& batch,
                     const std::vector<RankThreads>& ranks, StripBuffer& strip_buffer);

}  // namespace mpitrace
