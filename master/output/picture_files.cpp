#include "master/output/picture_files.h"

#include <algorithm>
#include <utility>

namespace mpitrace {

PictureFiles::PictureFiles(const PicturePlan& plan, const Encoding& encoding, RunningHash* hash)
    : formats_(encoding.formats.size()), hash_(hash) {
  for (const ImagePath& image : plan.images) {
    Destination& destination = destinations_.emplace_back(image.path);
    destination.writer = make_image_writer(image.format, destination.file, plan.header, encoding);
    destination.format_number =
        std::ranges::find(encoding.formats, image.format) - encoding.formats.begin();
  }
}

void PictureFiles::write(const Strip& strip, bool unsaved) {
  if (unsaved) unsaved_.push_back({strip.rows, {}});
  std::vector<bool> noted(formats_, !unsaved);
  for (Destination& destination : destinations_) {
    for (const Chunk& chunk : strip.chunks.at(destination.format_number)) {
      destination.writer->append(chunk);
      if (hash_ != nullptr && &destination == &destinations_.front()) hash_->add(chunk.bytes);
      if (noted[destination.format_number]) continue;
      const std::size_t size = chunk.bytes.size();
      unsaved_.back().chunks.push_back(
          {&destination, chunk.rows, chunk.checksum, destination.file.size() - size, size});
    }
    noted[destination.format_number] = true;
  }
}

void PictureFiles::take_unsaved(const std::function<void(const Strip&)>& take) {
  for (const WrittenStrip& written : std::exchange(unsaved_, {})) {
    Strip strip{written.rows, std::vector<std::vector<Chunk>>(formats_)};
    for (const auto& [destination, rows, checksum, offset, size] : written.chunks) {
      strip.chunks[destination->format_number].push_back(
          {rows, destination->file.read(offset, size), checksum});
    }
    take(strip);
  }
}

void PictureFiles::publish(bool durably) {
  for (Destination& destination : destinations_) {
    destination.writer->finish();
    destination.file.settle(durably);
  }
  for (Destination& destination : destinations_) destination.file.publish();
}

}  // namespace mpitrace
