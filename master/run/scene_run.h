#pragma once

#include "master/run/dispatch_loop.h"
#include "master/run/saved_work.h"
#include "master/run/worker_pool.h"

namespace mpitrace {

// Returns the batch for the first of the pictures, with strips of one row.
Batch first_batch_of(const PictureList& pictures, const Options& options, int ranks);

// Adds the scene's identity and settings to the record.
void record_scene(const PictureList& pictures, WorkRecord& record);
// Returns the record of a picture that is skipped, or else has not begun.
PictureRecord record_of_picture(const PictureList& pictures, int index, const Options& options,
                                double now);

// Takes one scene's pictures through a pool of ranks, batch by batch, to their files. It serves the
// master of a job with one scene, and each team's leader. It prints nothing.
class SceneRun {
 public:
  // The lock must cover the pictures and the checkpoint. Throws InputError if a checkpoint is in
  // the way.
  SceneRun(const Options& options, PictureList& pictures, const OutputLock& lock, WorkerPool& pool,
           const Stopwatch& since_start);

  const SavedWork& saved() const { return *saved_; }
  Checkpoint& checkpoint() { return saved_->checkpoint(); }

  // These two throw StoppedEarly, once the work so far is saved. The hooks' fraction is that of all
  // the pictures, and never reaches 1. All measurements go to the pool's record.
  void render(std::unique_ptr<Scene> scene, const DispatchHooks& hooks);
  // Renders the one frame from that view of the animation that the pool has built, and holds its
  // files back.
  void render_built(int view, const DispatchHooks& hooks);

 private:
  void render_batches(const DispatchHooks& hooks);
  void render_batch(PictureRange range, DispatchContext& context);
  std::vector<RankThreads> prepare(PictureRange range);
  void note_published(int index, const std::string& checksum);

  const Options& options_;
  PictureList& pictures_;
  const OutputLock& lock_;
  WorkerPool& pool_;
  WorkRecord& record_;
  const Stopwatch& since_start_;
  Batch batch_;
  std::unique_ptr<SavedWork> saved_;
  std::unique_ptr<Scene> scene_;

  // The time until a picture is published counts as that picture's. These are the record's phases
  // when the last one was, and the start of the phase that is under way.
  Phases phases_before_;
  double Phases::*phase_ = &Phases::write_s;
  double phase_start_s_ = 0;
  double picture_start_s_ = 0;
};

}  // namespace mpitrace
