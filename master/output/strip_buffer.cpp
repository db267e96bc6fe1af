#include "master/output/strip_buffer.h"

#include <stdexcept>
#include <utility>

namespace mpitrace {

StripBuffer::StripBuffer(StripBufferPlan plan, const OutputLock& lock, Checkpoint& checkpoint,
                         std::size_t max_bytes_waiting)
    : plan_(std::move(plan)),
      lock_(lock),
      checkpoint_(checkpoint),
      saving_(checkpoint.exists()),
      free_bytes_(max_bytes_waiting) {
  const StripLayout& layout = plan_.layout;
  for (int strip = 0; checkpoint.size() > 0 && strip < layout.count(); ++strip) {
    if (!plan_.finished[strip / layout.per_frame()] && has(strip)) ++spilled_;
  }
  open_unfinished_frame();
}

bool StripBuffer::has(int strip) const {
  return plan_.finished[strip / plan_.layout.per_frame()] ||
         checkpoint_.has(strip * plan_.layout.strip_rows);
}

void StripBuffer::open_unfinished_frame() {
  const StripLayout& layout = plan_.layout;
  files_.reset();
  for (; next_strip_ < layout.count(); next_strip_ += layout.per_frame()) {
    const int frame = next_strip_ / layout.per_frame();
    if (plan_.finished[frame]) continue;
    // A rank that wakes after the job's clean-up may be killed at once, so it must begin no file.
    // The second check covers a freeze just after the first.
    lock_.verify();
    files_.emplace(plan_.picture_of(frame), plan_.encoding);
    lock_.verify();
    files_frame_ = frame;
    return;
  }
}

void StripBuffer::add(Strip strip) {
  const int first = strip.rows.first;
  const bool fits = first == next_row() || strip.bytes() <= free_bytes_;
  if (!fits && checkpoint_.is_kept()) start_saving();
  if (saving_ || !fits) checkpoint_.append(strip);
  if (first == next_row()) return write(strip);
  if (!fits) {
    ++spilled_;
    return;
  }
  free_bytes_ -= strip.bytes();
  waiting_.emplace(first, std::move(strip));
}

bool StripBuffer::write_next() {
  if (const auto next = waiting_.extract(next_row())) {
    free_bytes_ += next.mapped().bytes();
    write(next.mapped());
    return true;
  }
  if (!checkpoint_.has(next_row())) return false;
  --spilled_;
  write(checkpoint_.read(next_row()));
  return true;
}

void StripBuffer::write(const Strip& strip) {
  files_.value().write(strip);
  if (++next_strip_ % plan_.layout.per_frame() == 0 && next_strip_ < plan_.layout.count())
    close_frame();
}

void StripBuffer::publish_frame(bool durably) {
  PictureFiles& files = files_.value();
  files.publish(durably, lock_);
  plan_.note_published(files_frame_, files.checksum());
}

void StripBuffer::close_frame() {
  // A frame that takes less time than this is cheap to render again. It is not synced to disk, and
  // the next frame is not saved until the next checkpoint is due.
  constexpr double kExpensiveSeconds = 1;
  const bool durable = saving_ && frame_clock_.seconds() >= kExpensiveSeconds;
  frame_clock_ = {};
  publish_frame(durable);
  open_unfinished_frame();
  // The checkpoint is emptied for the next frame, unless it holds the only copy of a strip.
  if (spilled_ > 0 || checkpoint_.size() == 0) return;
  checkpoint_.start_picture(0);
  saving_ = false;
  if (durable) start_saving();
}

void StripBuffer::start_saving() {
  lock_.verify();
  if (std::exchange(saving_, true)) return;
  for (int i = 0; files_ && i < files_->strips_written(); ++i) checkpoint_.append(files_->read(i));
  for (const auto& [first, strip] : waiting_) checkpoint_.append(strip);
}

std::optional<Strip> StripBuffer::read_finished(int index) {
  if (!files_) return std::nullopt;
  if (index < files_->strips_written()) return files_->read(index);
  const int first = (open_frame() * plan_.layout.per_frame() + index) * plan_.layout.strip_rows;
  if (const auto found = waiting_.find(first); found != waiting_.end()) return found->second;
  return checkpoint_.has(first) ? std::optional(checkpoint_.read(first)) : std::nullopt;
}

void StripBuffer::publish() {
  while (write_next()) continue;
  if (next_strip_ != plan_.layout.count()) throw std::logic_error("the picture has rows missing");
  // The files must reach the disk before the checkpoint is removed.
  if (files_) publish_frame(checkpoint_.exists());
}

}  // namespace mpitrace
