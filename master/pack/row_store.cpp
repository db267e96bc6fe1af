#include "master/pack/row_store.h"

#include "master/output/output_file.h"

namespace mpitrace {

void RowStore::push(RowValues chunk) {
  throw_if_stopped();
  if (chunk.empty()) return;
  rows_ += chunk.size() / width_;
  const std::string_view bytes = bytes_in(chunk);
  if (bytes.size() <= bytes_left_) {
    bytes_left_ -= bytes.size();
    return held_.push_back(std::move(chunk));
  }
  if (!file_) {
    file_ = create_part(beside_, "a scratch file beside " + printable(beside_.string()));
    file_->remove();
  }
  const std::uint64_t offset = spilled_.empty() ? 0 : spilled_.back();
  file_->write(offset, bytes);
  spilled_.push_back(offset + bytes.size());
}

RowValues RowStore::load(std::size_t spilled) const {
  const std::uint64_t offset = spilled == 0 ? 0 : spilled_[spilled - 1];
  RowValues chunk((spilled_[spilled] - offset) / sizeof(Value));
  file_.value().read_exactly(offset, space_in(chunk));
  return chunk;
}

std::vector<RowValues> RowStore::pop(std::uint64_t bytes) {
  std::vector<RowValues> chunks;
  for (std::uint64_t taken = 0; taken < bytes && !empty();
       taken += bytes_in(chunks.back()).size()) {
    if (!held_.empty()) {
      chunks.push_back(std::move(held_.back()));
      held_.pop_back();
    } else {
      chunks.push_back(load(spilled_.size() - 1));
      spilled_.pop_back();
    }
  }
  if (file_) file_->truncate(spilled_.empty() ? 0 : spilled_.back());
  return chunks;
}

}  // namespace mpitrace
