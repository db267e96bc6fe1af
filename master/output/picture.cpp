#include "master/output/picture.h"

#include <algorithm>
#include <utility>

#include "common/base/platform.h"

namespace mpitrace {

Picture::Picture(const std::vector<ImagePath>& images, StripLayout layout, const Encoding& encoding,
                 Checkpoint& checkpoint, RunningHash* hash, std::size_t most_bytes_waiting)
    : layout_(layout),
      formats_(encoding.formats.size()),
      checkpoint_(checkpoint),
      hash_(hash),
      saving_(checkpoint.exists()),
      room_(most_bytes_waiting) {
  for (const auto& [path, format] : images) {
    Destination& destination = destinations_.emplace_back(path);
    destination.writer =
        make_image_writer(format, destination.file, {layout.width, layout.height}, encoding);
    destination.format_number =
        std::ranges::find(encoding.formats, format) - encoding.formats.begin();
  }
}

void Picture::add(Strip strip) {
  const int first = strip.rows.first;
  const bool fits = first == rows_written_ || strip.bytes() <= room_;
  if (!fits && checkpoint_.is_kept()) start_saving();
  if (saving_ || !fits) checkpoint_.append(strip);
  if (first == rows_written_) return write(strip);
  if (!fits) return;
  room_ -= strip.bytes();
  waiting_.emplace(first, std::move(strip));
}

bool Picture::write_next() {
  if (const auto next = waiting_.extract(rows_written_)) {
    room_ += next.mapped().bytes();
    write(next.mapped());
    return true;
  }
  if (!checkpoint_.has(rows_written_)) return false;
  write(checkpoint_.read(rows_written_));
  return true;
}

void Picture::write(const Strip& strip) {
  std::vector<bool> noted(formats_, saving_ || !checkpoint_.is_kept());
  for (Destination& destination : destinations_) {
    for (const Chunk& chunk : strip.chunks.at(destination.format_number)) {
      destination.writer->append(chunk);
      if (hash_ != nullptr && &destination == &destinations_.front()) hash_->add(chunk.bytes);
      if (noted[destination.format_number]) continue;
      const std::size_t size = chunk.bytes.size();
      unsaved_.push_back(
          {&destination, chunk.rows, chunk.checksum, destination.file.size() - size, size});
    }
    noted[destination.format_number] = true;
  }
  rows_written_ = strip.rows.end();
}

void Picture::start_saving() {
  if (std::exchange(saving_, true)) return;
  for (auto next = unsaved_.begin(); next != unsaved_.end();) {
    Strip strip{layout_.rect_of(layout_.strip_at(next->rows.first)).rows,
                std::vector<std::vector<Chunk>>(formats_)};
    for (; next != unsaved_.end() && next->rows.first < strip.rows.end(); ++next) {
      strip.chunks[next->destination->format_number].push_back(
          {next->rows, next->destination->file.read(next->offset, next->size), next->checksum});
    }
    checkpoint_.append(strip);
  }
  unsaved_.clear();
  for (const auto& [first, strip] : waiting_) checkpoint_.append(strip);
}

void Picture::publish() {
  while (write_next()) continue;
  if (rows_written_ != layout_.height) throw std::logic_error("the picture has rows missing");
  for (Destination& destination : destinations_) {
    destination.writer->finish();
    // The checkpoint must not go before its work is safe elsewhere.
    destination.file.settle(checkpoint_.exists() && !is_simulated());
  }
  for (Destination& destination : destinations_) destination.file.publish();
}

}  // namespace mpitrace
