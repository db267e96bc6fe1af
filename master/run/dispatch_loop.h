#pragma once

#include "master/cli/options.h"
#include "master/output/strip_buffer.h"
#include "master/report/work_record.h"
#include "master/run/live_preview.h"
#include "master/run/transport.h"

namespace mpitrace {

// Ends the run early, after a stop signal, the time limit, or the loss of a rank that the next
// batch would need.
class StoppedEarly : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// How the dispatch loop's caller follows it, from one scene to the next.
struct DispatchHooks {
  // This is called every few milliseconds, with the fraction of the work that is stored.
  std::function<void(double)> note_progress = [](double) {};
  std::function<bool()> must_stop = [] { return false; };
  // While this holds, the master's core is taken, so the master waits before it renders.
  std::function<bool()> is_busy = [] { return false; };
};

// What the dispatch loop uses and keeps from one batch of a scene to the next.
struct DispatchContext {
  const Options& options;
  Transport& transport;
  Checkpoint& checkpoint;
  WorkRecord& record;
  const Stopwatch& since_start;
  DispatchHooks hooks;
  // The checkpoint is next written at this time on `since_start`.
  double next_save_s;
  bool has_stored_a_strip = false;
  // This is the current batch's, under --preview.
  std::optional<LivePreview> preview{};

  // Returns the cause for a message, if the run is to end.
  std::optional<std::string> reason_to_stop() const;
};

// Returns the cause for a message, if a stop signal or the time limit is to end the run. The limit
// waits until the job has advanced, so a job that is requeued again and again still finishes.
std::optional<std::string> reason_to_stop(const Transport& transport, const Options& options,
                                          double seconds, bool has_advanced);

// The master's loop for one batch: it assigns blocks to `workers` as they ask, and to the master if
// the batch says so, and stores the strips that come back until all are in. Throws StoppedEarly,
// once the work so far is saved.
void dispatch_blocks(DispatchContext& context, const Batch& batch,
                     const std::vector<RankThreads>& workers, StripBuffer& strip_buffer);

}  // namespace mpitrace
