#pragma once

#include "master/cli/options.h"
#include "master/output/strip_buffer.h"
#include "master/report/run_record.h"
#include "master/run/live_preview.h"
#include "master/run/transport.h"

namespace mpitrace {

// Ends the run early, after a stop signal, the time limit, or the loss of a rank that the next
// batch would need.
class StoppedEarly : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What the dispatch loop uses and keeps from one batch of a run to the next.
struct DispatchContext {
  const Options& options;
  Transport& transport;
  Checkpoint& checkpoint;
  // The record must have an entry for each rank.
  RunRecord& record;
  const Stopwatch& since_start;
  // This is called often, with the fraction of the current batch that is stored.
  std::function<void(double)> show_progress;
  // The checkpoint is next written at this time on `since_start`.
  double next_save_s;
  bool has_stored_a_strip = false;
  // This is the current batch's, under --preview.
  std::optional<LivePreview> preview{};

  // Returns the cause for a message, if a stop signal or the time limit is to end the run.
  std::optional<std::string> reason_to_stop() const;
};

// The master's loop for one batch: it assigns blocks to `ranks` as they ask, and stores the strips
// that come back until all are in. Throws StoppedEarly, once the work so far is saved.
void dispatch_blocks(DispatchContext& context, const Batch& batch,
                     const std::vector<RankThreads>& ranks, StripBuffer& strip_buffer);

}  // namespace mpitrace
