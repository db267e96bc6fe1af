#pragma once

#include <vector>

#include "master/report/console.h"
#include "master/run/dispatch_loop.h"
#include "master/run/load_scene.h"
#include "master/run/picture_list.h"

namespace mpitrace {

// From a loaded scene to its files and reports.
class RenderRun {
 public:
  // Throws InputError if any of the files cannot be written, or a checkpoint is in the way.
  // `phases` has those that are over.
  RenderRun(const World& world, const Options& options, LoadedScene loaded, const Phases& phases,
            const Stopwatch& since_start);

  // Returns kSuccess or kStoppedEarly.
  ExitStatus render(WorkerPool& pool);

  // Takes the dismissed crew's records.
  void report(const std::vector<RankRecord>& ranks);

 private:
  void claim_files(const std::set<std::filesystem::path>& inputs);
  void open_checkpoint(const Identity& identity);
  void skip_finished_shots();
  void hash_files_of(int shot);
  void note_unchecked_work() const;
  void announce() const;
  void render_shots(WorkerPool& pool, Progress& progress);
  std::vector<RankThreads> prepare(WorkerPool& pool);
  void render_shot(DispatchContext& context);

  const World& world_;
  const Options& options_;
  const Stopwatch& since_start_;
  PictureList shots_;
  std::shared_ptr<const Scene> scene_;
  Batch batch_;
  Console console_;
  std::filesystem::path checkpoint_path_;
  // It outlives the checkpoint.
  std::optional<OutputLock> lock_;
  std::optional<Checkpoint> checkpoint_;

  RunRecord record_;
  RunningHash picture_hash_;
  int shots_done_ = 0;
  // Of those shots' files.
  RunningHash files_hash_;
};

}  // namespace mpitrace
