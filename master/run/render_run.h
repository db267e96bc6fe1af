#pragma once

#include <vector>

#include "master/report/console.h"
#include "master/report/progress.h"
#include "master/run/dispatch_loop.h"
#include "master/run/saved_work.h"
#include "master/run/worker_pool.h"

namespace mpitrace {

// Takes a loaded scene through the list of its pictures, batch by batch, to their files and the
// reports.
class RenderRun {
 public:
  // Throws InputError if any of the files cannot be written, or a checkpoint is in the way.
  // `phases` holds the times of start-up and parsing.
  RenderRun(const World& world, const Options& options, LoadedScene loaded, const Phases& phases,
            const Stopwatch& since_start);

  // Returns kSuccess or kStoppedEarly.
  ExitStatus render(WorkerPool& pool);

  // Prints the table and writes the timings, from the pool's records once its workers have stopped.
  void report(const std::vector<RankRecord>& ranks);

 private:
  // Locks the outputs against other jobs, and checks that they can be written.
  void claim_files(const std::filesystem::path& checkpoint_path,
                   const std::set<std::filesystem::path>& inputs);
  void open_checkpoint(const std::filesystem::path& path, const Identity& identity);
  void announce() const;
  void render_pictures(WorkerPool& pool, Progress& progress);
  std::vector<RankThreads> prepare(WorkerPool& pool);
  void render_batch(PictureRange range, WorkerPool& pool, DispatchContext& context);

  const World& world_;
  const Options& options_;
  const Stopwatch& since_start_;
  Console console_;
  PictureList pictures_;
  std::shared_ptr<const Scene> scene_;
  Batch batch_;
  // The lock is declared before `saved_`, so that it is held until the checkpoint has closed.
  std::optional<OutputLock> lock_;
  std::unique_ptr<SavedWork> saved_;

  RunRecord record_;
  RunningHash picture_hash_;
};

}  // namespace mpitrace
