#include "master/run/saved_work.h"

#include "common/formats/text/file_bytes.h"
#include "common/formats/text/words.h"

namespace mpitrace {

namespace {

// --restart would begin all the pictures again, so one scene's stale checkpoint must not need it.
IfExists if_checkpoint_exists(const Options& options) {
  if (!writes_only_files(options)) return IfExists::kRefuse;
  return options.movie_frame && options.if_exists == IfExists::kResume ? IfExists::kResumeOrSetAside
                                                                       : options.if_exists;
}

}  // namespace

SavedWork::SavedWork(const Options& options, const PictureList& pictures, const OutputLock& lock,
                     std::filesystem::path path, CheckpointHeader header, StripLayout layout)
    : pictures_(pictures),
      checkpoint_(std::move(path), lock,
                  writes_only_files(options) && options.checkpoint_every_s < Options::kNever,
                  if_checkpoint_exists(options), std::move(header), layout) {
  skip_finished_batches();
}

// The checkpoint counts the finished pictures, but another job may have replaced their files.
void SavedWork::skip_finished_batches() {
  const auto has_files = [&](PictureRange batch) {
    for (int index = batch.first; index < batch.end(); ++index) {
      for (const ImagePath& image : pictures_.images_of(index)) {
        if (!std::filesystem::exists(image.path)) return false;
      }
    }
    return true;
  };
  const CheckpointHeader& saved = checkpoint_.header();
  while (pictures_done_ < saved.pictures_done) {
    const PictureRange batch = pictures_.batch_from(pictures_done_);
    // The last batch is never skipped: finishing it would have removed the checkpoint.
    if (batch.end() == pictures_.size() || !has_files(batch)) break;
    hash_files_of(batch);
    pictures_done_ = batch.end();
  }
  if (!saved.files_hash.empty() && saved.files_hash != files_hash_.hex()) {
    found_changed_files_ = true;
    pictures_done_ = 0;
    files_hash_ = {};
  }
  if (pictures_done_ != saved.pictures_done)
    checkpoint_.start_picture(pictures_done_, pictures_done_ > 0 ? files_hash_.hex() : "");
}

void SavedWork::finish_batch(PictureRange batch) {
  pictures_done_ = batch.end();
  if (pictures_done_ == pictures_.size()) return checkpoint_.remove();
  if (checkpoint_.is_kept()) hash_files_of(batch);
  checkpoint_.start_picture(pictures_done_, files_hash_.hex());
}

void SavedWork::hash_files_of(PictureRange batch) {
  for (int index = batch.first; index < batch.end(); ++index) {
    // The set makes the hash independent of the order of the -o flags.
    std::set<std::string> hashes;
    for (const ImagePath& image : pictures_.images_of(index)) hashes.insert(hash_file(image.path));
    for (const std::string& hash : hashes) files_hash_.add(hash);
  }
}

std::string SavedWork::describe_resumed() const {
  if (!checkpoint_.exists()) return {};
  return fmt::format(
      "resuming from {}{}\n", printable(checkpoint_.path().string()),
      checkpoint_.was_truncated() ? "; its torn or damaged end is rendered again" : "");
}

std::vector<std::string> SavedWork::notes() const {
  const std::string name = printable(checkpoint_.path().string());
  std::vector<std::string> notes;
  if (found_changed_files_)
    notes.emplace_back("the finished cameras' files have changed, so those are rendered again");
  if (const std::string& reason = checkpoint_.reason_set_aside(); !reason.empty())
    notes.push_back(
        fmt::format("{0} {1}, so it is set aside as {0}{2}", name, reason, kSetAsideSuffix));
  if (checkpoint_.has_unchecked_scene()) {
    notes.push_back(
        fmt::format("the scene of {}, which is from mpitrace 0.1.0, could not be "
                    "checked; remove that file if the scene has changed since",
                    name));
  }
  return notes;
}

std::vector<std::string> notes_on_finished_frames(const PictureList& pictures) {
  std::vector<std::string> notes;
  const auto note_frames = [&](FrameState state, fmt::format_string<std::string> text) {
    if (const int frames = pictures.count(state); frames > 0)
      notes.push_back(fmt::format(text, counted(frames, "frame")));
  };
  note_frames(FrameState::kSceneUnchecked,
              "the scene of {} from mpitrace 0.1.0 could not be checked; remove them if it has "
              "changed since");
  note_frames(FrameState::kSceneAndSettingsUnchecked,
              "the scene and the settings of {}, from mpitrace 0.1.0 or without a stamp, could not "
              "be checked; remove them if either has changed since");
  note_frames(
      FrameState::kFilesDisagree,
      "{} must be rendered again: a PPM, BMP or .ap file has no stamp, and its time shows no "
      "tie to the frame's other files or to the scene");
  return notes;
}

}  // namespace mpitrace
