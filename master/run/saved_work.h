#pragma once

#include "master/cli/options.h"
#include "master/output/checkpoint.h"
#include "master/run/picture_list.h"

namespace mpitrace {

// Returns the name of the checkpoint of a run whose first picture goes to `first_images`.
std::filesystem::path checkpoint_path_of(const Options& options,
                                         const std::vector<ImagePath>& first_images);

// What a run takes over from an earlier job, and leaves for a later one. It owns the checkpoint,
// which counts the pictures before the current batch and holds that batch's finished strips.
class SavedWork {
 public:
  // The caller must have locked the files. Throws InputError as Checkpoint's constructor does.
  SavedWork(const Options& options, const PictureList& pictures, std::filesystem::path path,
            CheckpointHeader header, StripLayout layout);

  Checkpoint& checkpoint() { return checkpoint_; }

  // Returns the index of the picture with which the next batch starts.
  int pictures_done() const { return pictures_done_; }

  // Records that a batch's files are written. After the run's last batch, removes the checkpoint.
  void finish_batch(PictureRange batch);

  // Tells the user what is resumed or skipped, and what of that could not be checked.
  void announce() const;

 private:
  void skip_finished_batches();
  void hash_files_of(PictureRange batch);
  void note_unchecked_work() const;

  const Options& options_;
  const PictureList& pictures_;
  Checkpoint checkpoint_;
  int pictures_done_ = 0;
  // This hashes the files of the pictures that are done.
  RunningHash files_hash_;
};

}  // namespace mpitrace
