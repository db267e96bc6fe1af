#include "master/output/picture_files.h"

#include <algorithm>

#include "master/output/stamp_attribute.h"

namespace mpitrace {

PictureFiles::PictureFiles(PicturePlan plan, const Encoding& encoding)
    : formats_(encoding.formats), plan_(std::move(plan)) {
  for (const ImagePath& image : plan_.images) {
    Destination& destination = destinations_.emplace_back(image.path);
    destination.writer =
        make_image_writer(image.format, destination.file, plan_.metadata, encoding);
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
      if (&destination == &destinations_.front()) hash_.add(chunk.bytes);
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
      write_stamp_attribute(file, plan_.metadata.stamp);
  }
}

void PictureFiles::publish(bool durably, const OutputLock& lock) {
  for (Destination& destination : destinations_) {
    destination.writer->finish();
    destination.file.sync(durably);
  }
  if (!plan_.metadata.stamp.empty()) set_times_and_attributes();
  lock.verify();
  if (plan_.manifest) {
    plan_.manifest->checksum = checksum();
    for (const Destination& destination : destinations_)
      write_manifest(*plan_.manifest, destination.file, name_of(formats_[destination.format_index]),
                     plan_.may_add_manifest_file);
  }
  for (Destination& destination : destinations_) destination.file.publish(plan_.holds_back);
}

}  // namespace mpitrace
