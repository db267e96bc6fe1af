#include "master/output/checkpoint.h"

#include "common/base/hash.h"
#include "common/base/platform.h"
#include "common/formats/text/words.h"
#include "master/output/checkpoint_reader.h"
#include "master/output/output_file.h"

namespace mpitrace {

Checkpoint::Checkpoint(std::filesystem::path path, const OutputLock& lock, bool kept,
                       IfExists if_exists, CheckpointHeader header, StripLayout layout)
    : path_(std::move(path)),
      lock_(lock),
      name_(printable(path_.string())),
      kept_(kept),
      header_(std::move(header)) {
  // A run that keeps no checkpoint, and neither resumes nor restarts, ignores an existing one.
  if (!kept && if_exists == IfExists::kRefuse) return;
  try {
    file_ = DiskFile::open_existing(path_, name_);
  } catch (const FileError& error) {
    throw InputError(error.what());
  }
  if (!file_) return;
  // A file named *.checkpoint counts as a checkpoint even if its first bytes are damaged.
  if (path_.extension() != ".checkpoint" &&
      !CheckpointHeader::could_be_checkpoint(file_->read(0, CheckpointHeader::kUsualBytes)))
    throw InputError(fmt::format("{} is no checkpoint; give --checkpoint another name", name_));
  if (if_exists == IfExists::kDiscard || file_->size() == 0) {
    remove();
    return;
  }
  if (if_exists == IfExists::kRefuse) refuse_checkpoint(path_);
  try {
    resume(layout);
    // A resumed checkpoint already has a name, so it is kept even under --checkpoint-every off.
    kept_ = true;
  } catch (const InputError& error) {
    if (if_exists == IfExists::kResumeOrSetAside) {
      reason_set_aside_ = error.what();
      file_->rename(path_.string().append(kSetAsideSuffix));
      file_.reset();
      return;
    }
    throw InputError(
        fmt::format("cannot resume: {} {}; --restart discards it", name_, error.what()));
  }
}

void Checkpoint::resume(StripLayout layout) {
  CheckpointReader reader(*file_);
  const std::optional<CheckpointHeader>& saved = reader.header();
  if (!saved) {
    was_truncated_ = true;
    return write_header();
  }
  check_identity(*saved);
  header_.pictures_done = saved->pictures_done;
  header_.files_hash = saved->files_hash;
  // Version 1 of the format has no hash of the scene's files, so only its settings were compared.
  has_unchecked_scene_ = saved->identity.inputs.empty();
  header_.strip_rows = saved->strip_rows;
  checksum_seed_ = reader.checksum_seed();
  layout.strip_rows = header_.strip_rows;
  end_ = reader.offset();
  while (const std::optional<Strip> strip = reader.next_strip(layout)) {
    extents_[strip->rows.first] = {end_, reader.offset() - end_};
    end_ = reader.offset();
  }
  was_truncated_ = end_ < file_->size();
  if (was_truncated_) file_->truncate(end_);
}

void Checkpoint::check_identity(const CheckpointHeader& saved) const {
  if (const auto difference = first_difference(saved.identity.settings, header_.identity.settings))
    throw InputError("was made with " + *difference);
  if (!saved.identity.inputs.empty() && saved.identity.inputs != header_.identity.inputs)
    throw InputError("is of another scene, or the scene has changed since");
}

Strip Checkpoint::read(int first_row) const {
  const auto [offset, size] = extents_.at(first_row);
  std::optional<Strip> strip = from_record(file_->read(offset, size), checksum_seed_);
  // A second job of the same render that got past the OutputLock may have overwritten the record
  // with a valid one of another strip.
  if (!strip || strip->rows.first != first_row)
    throw std::runtime_error(fmt::format("{} was damaged during the run", name_));
  return std::move(*strip);
}

void Checkpoint::create() {
  file_ = kept_ ? DiskFile::create(path_, name_)
                : create_part(path_, "a scratch file beside the output", S_IRUSR | S_IWUSR);
  if (!kept_) file_->remove();
  // The lock's owner removes stale checkpoints only once, and this rank may have slept through
  // that.
  try {
    lock_.verify();
  } catch (...) {
    if (kept_) remove();
    throw;
  }
  write_header();
}

void Checkpoint::write_header() {
  const std::string text = header_.to_text();
  extents_.clear();
  checksum_seed_ = hash_of(text);
  end_ = text.size();
  file_->truncate(0);
  file_->write(0, text);
}

void Checkpoint::append(const Strip& strip) {
  if (!file_) create();
  const std::string record = to_record(strip, checksum_seed_);
  file_->write(end_, record);
  extents_[strip.rows.first] = {end_, record.size()};
  end_ += record.size();
}

void Checkpoint::sync(bool wait) {
  if (!file_) create();
  // A simulated rank cannot start the thread that syncs.
  if (is_simulated()) return;
  if (syncing_.valid()) {
    if (!wait && syncing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    syncing_.get();
  }
  syncing_ = std::async(std::launch::async, [this] { file_->sync(true); });
  if (wait) syncing_.get();
}

void Checkpoint::start_picture(int pictures_done, std::string files_hash) {
  header_.files_hash = std::move(files_hash);
  header_.pictures_done = pictures_done;
  if (file_) write_header();
}

void Checkpoint::remove() {
  if (syncing_.valid()) syncing_.wait();
  if (file_) file_->remove();
  file_.reset();
  extents_.clear();
}

void refuse_checkpoint(const std::filesystem::path& path) {
  throw InputError(fmt::format(
      "{} holds an unfinished render; give --resume to go on with it, or --restart to discard it",
      printable(path.string())));
}

void take_over_checkpoint(const std::filesystem::path& path, const OutputLock& lock) {
  const std::optional<DiskFile> theirs = DiskFile::open_for_reading(path);
  if (!theirs) return;
  OutputFile copy(path);
  for (std::string piece; !(piece = theirs->read(copy.size(), std::size_t{1} << 20U)).empty();)
    copy.append(piece);
  copy.sync(false);
  lock.verify();
  copy.publish();
}

}  // namespace mpitrace
