#include "master/output/picture_files.h"

#include <algorithm>

#include "master/output/stamp_attribute.h"

namespace mpitrace {

PictureFiles::PictureFiles(const PicturePlan& plan, const Encoding& encoding, RunningHash* hash)
    : formats_(encoding.formats), stamp_(plan.metadata.stamp), hash_(hash) {
  for (const ImagePath& image : plan.images) {
    Destination& destination = destinations_.emplace_back(image.path);
    destination.writer = make_image_writer(image.format, destination.file, plan.metadata, encoding);
    destination.format_index =
        std::ranges::find(encoding.formats, image.format) - encoding.formats.begin();
  }
}

void PictureFiles::write(const Strip& strip) {
  written_.push_back({strip.rows, {}});
  // Files of one format share their chunks, so only the first one's offsets are needed.
  std::vector<bool> has_offsets(formats_.size());
  for (Destination& destination : destinations_) {
    for (const Chunk& chunk : strip.chunks.at(destination.format_index)) {
      const std::uint64_t offset = destination.writer->append(chunk);
      if (hash_ != nullptr && &destination == &destinations_.front()) hash_->add(chunk.bytes);
      if (has_offsets[destination.format_index]) continue;
      written_.back().chunks.push_back(
          {&destination, chunk.rows, chunk.checksum, offset, chunk.bytes.size()});
    }
    has_offsets[destination.format_index] = true;
  }
}

Strip PictureFiles::read(int index) {
  const WrittenStrip& written = written_.at(index);
  Strip strip{written.rows, std::vector<std::vector<Chunk>>(formats_.size())};
  for (const auto& [destination, rows, checksum, offset, size] : written.chunks) {
    strip.chunks[destination->format_index].push_back(
        {rows, destination->file.read(offset, size), checksum});
  }
  return strip;
}

void PictureFiles::set_times_and_attributes() const {
  for (const Destination& destination : destinations_) {
    const DiskFile& file = destination.file.disk_file();
    // Equal times show that the files belong together, even if one loses its stamp attribute.
    file.copy_time_from(destinations_.back().file.disk_file());
    if (!has_stamp_in_header(formats_[destination.format_index]))
      write_stamp_attribute(file, stamp_);
  }
}

void PictureFiles::publish(bool durably, const OutputLock& lock) {
  for (Destination& destination : destinations_) {
    destination.writer->finish();
    destination.file.sync(durably);
  }
  if (!stamp_.empty()) set_times_and_attributes();
  lock.verify();
  for (Destination& destination : destinations_) destination.file.publish();
}

}  // namespace mpitrace
