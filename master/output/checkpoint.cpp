#include "master/output/checkpoint.h"

#include <algorithm>

#include "common/base/hash.h"
#include "common/base/platform.h"
#include "master/text/words.h"

namespace mpitrace {

Checkpoint::Checkpoint(std::filesystem::path path, bool kept, Earlier earlier,
                       CheckpointHeader header, StripLayout layout)
    : path_(std::move(path)),
      name_(printable(path_.string())),
      kept_(kept),
      header_(std::move(header)) {
  if (!kept && earlier == Earlier::kRefuse) return;
  file_ = DiskFile::open_locked(path_, DiskFile::Opening::kExisting, name_);
  if (!file_) return;
  // By that name, it may be one whose start is damaged.
  if (path_.extension() != ".checkpoint" &&
      !CheckpointHeader::may_start(file_->read(0, CheckpointHeader::kMostBytes)))
    throw InputError(fmt::format("{} is no checkpoint; give --checkpoint another name", name_));
  if (earlier == Earlier::kDiscard || file_->size() == 0) {
    remove();
    return;
  }
  if (earlier == Earlier::kRefuse) {
    throw InputError(fmt::format(
        "{} holds an unfinished render; give --resume to go on with it, or --restart to discard it",
        name_));
  }
  kept_ = true;
  try {
    resume(layout);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("cannot resume: {} {}; --restart discards it", name_, error.what()));
  }
}

void Checkpoint::resume(StripLayout layout) {
  const std::string start = file_->read(0, CheckpointHeader::kMostBytes);
  std::string_view rest = start;
  const std::optional<CheckpointHeader> saved = CheckpointHeader::take_from(rest);
  if (!saved) {
    was_cut_ = true;
    return write_header();
  }
  check_identity(*saved);
  header_.pictures_done = saved->pictures_done;
  header_.strip_rows = saved->strip_rows;
  end_ = start.size() - rest.size();
  seed_ = hash_of(std::string_view(start).substr(0, end_));
  layout.rows = header_.strip_rows;
  find_strips(layout);
}

void Checkpoint::check_identity(const CheckpointHeader& saved) const {
  for (const auto& [name, value] : saved.identity) {
    const auto ours = std::ranges::find(header_.identity, name, &NamedValues::value_type::first);
    if (ours == header_.identity.end() || ours->second == value) continue;
    if (name == "scene") throw InputError("is of another scene, or the scene has changed since");
    throw InputError(
        fmt::format("was made with {} {}, not {}", name, printable(value), ours->second));
  }
  if (!std::has_single_bit<unsigned>(saved.strip_rows)) throw InputError("has a damaged header");
}

void Checkpoint::find_strips(StripLayout layout) {
  // No strip of the widest picture, in all formats, is larger.
  constexpr std::uint64_t kLargestRecord = std::uint64_t{256} << 20U;
  const std::uint64_t file_size = file_->size();
  while (true) {
    const std::uint64_t size = record_size(file_->read(end_, kRecordSizeBytes));
    if (size > std::min(kLargestRecord, file_size - end_)) break;
    const std::optional<Strip> strip = from_record(file_->read(end_, size), seed_);
    if (!strip || strip->rows != layout.rect_of(layout.strip_at(strip->rows.first)).rows) break;
    places_[strip->rows.first] = {end_, size};
    end_ += size;
  }
  was_cut_ = end_ < file_size;
  if (was_cut_) file_->truncate(end_);
}

Strip Checkpoint::read(int first_row) const {
  const auto [offset, size] = places_.at(first_row);
  std::optional<Strip> strip = from_record(file_->read(offset, size), seed_);
  if (!strip) throw std::runtime_error(fmt::format("{} was damaged during the run", name_));
  return std::move(*strip);
}

void Checkpoint::create() {
  try {
    file_ = kept_ ? DiskFile::open_locked(path_, DiskFile::Opening::kNew, name_)
                  : DiskFile::create_unique(path_, "a scratch file beside the output");
  } catch (const InputError& error) {
    // By now it is no fault of the user's.
    throw std::runtime_error(error.what());
  }
  if (!kept_) file_->remove();
  write_header();
}

void Checkpoint::write_header() {
  const std::string text = header_.to_text();
  places_.clear();
  seed_ = hash_of(text);
  end_ = text.size();
  file_->truncate(0);
  file_->write(0, text);
}

void Checkpoint::append(const Strip& strip) {
  if (!file_) create();
  const std::string record = to_record(strip, seed_);
  file_->write(end_, record);
  places_[strip.rows.first] = {end_, record.size()};
  end_ += record.size();
}

void Checkpoint::sync(bool wait) {
  if (!file_) create();
  // A simulated rank has no threads.
  if (is_simulated()) return;
  if (syncing_.valid()) {
    if (!wait && syncing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    syncing_.get();
  }
  syncing_ = std::async(std::launch::async, [this] { file_->settle(true); });
  if (wait) syncing_.get();
}

void Checkpoint::start_picture(int pictures_done) {
  header_.pictures_done = pictures_done;
  if (file_) write_header();
}

void Checkpoint::remove() {
  if (syncing_.valid()) syncing_.wait();
  if (file_) file_->remove();
  file_.reset();
  places_.clear();
}

}  // namespace mpitrace
