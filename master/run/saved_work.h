#pragma once

#include "master/cli/options.h"
#include "master/output/checkpoint.h"
#include "master/run/picture_list.h"

namespace mpitrace {

// What a run takes over from an earlier job, and leaves for a later one. It owns the checkpoint,
// which counts the pictures before the current batch and holds that batch's finished strips.
class SavedWork {
 public:
  // `lock` must cover the files. Throws InputError as Checkpoint's constructor does.
  SavedWork(const Options& options, const PictureList& pictures, const OutputLock& lock,
            std::filesystem::path path, CheckpointHeader header, StripLayout layout);

  Checkpoint& checkpoint() { return checkpoint_; }

  // Returns the index of the picture with which the next batch starts.
  int pictures_done() const { return pictures_done_; }

  // Records that a batch's files are written. After the run's last batch, removes the checkpoint.
  void finish_batch(PictureRange batch);

  // Returns a line for the report if the checkpoint is resumed.
  std::string describe_resumed() const;
  // Returns what the user must know of the checkpoint.
  std::vector<std::string> notes() const;

 private:
  void skip_finished_batches();
  void hash_files_of(PictureRange batch);

  const PictureList& pictures_;
  Checkpoint checkpoint_;
  int pictures_done_ = 0;
  bool found_changed_files_ = false;
  // This hashes the files of the pictures that are done.
  RunningHash files_hash_;
};

// Returns notes on the skipped frames that could not be checked, and on those that are not skipped.
std::vector<std::string> notes_on_finished_frames(const PictureList& pictures);

}  // namespace mpitrace
