#include "master/output/picture.h"

#include <algorithm>

namespace mpitrace {

Picture::Picture(const std::vector<ImagePath>& images, Resolution size, const Encoding& encoding)
    : size_(size), alignment_(strip_alignment(encoding)), encoder_(encoding) {
  for (const auto& [path, format] : images) {
    Destination& destination = destinations_.emplace_back(path);
    destination.writer = make_image_writer(format, destination.file, size, encoding);
    destination.format_number =
        std::ranges::find(encoding.formats, format) - encoding.formats.begin();
  }
}

void Picture::add(Rendered block) {
  for (Strip& strip : block.strips) add(std::move(strip));
  for (const PixelRows& pixels : block.pixels) add(pixels);
}

void Picture::add(const PixelRows& pixels) {
  for (int y = pixels.rows.first; y < pixels.rows.end(); ++y) {
    const int first = y - y % alignment_;
    PartStrip& part = part_strips_[first];
    part.pixels.reshape(size_.width, {first, std::min(alignment_, size_.height - first)});
    std::copy_n(pixels.row(y), pixels.row_size(), part.pixels.row(y));
    if (++part.rows_in < part.pixels.rows.count) continue;
    add(encoder_.encode(part.pixels));
    part_strips_.erase(first);
  }
}

void Picture::add(Strip strip) {
  const int first = strip.rows.first;
  early_strips_.emplace(first, std::move(strip));
  while (const auto next = early_strips_.extract(rows_written_)) {
    for (Destination& destination : destinations_) {
      for (const Chunk& chunk : next.mapped().chunks.at(destination.format_number)) {
        destination.writer->append(chunk);
      }
    }
    rows_written_ = next.mapped().rows.end();
  }
}

void Picture::publish() {
  if (rows_written_ != size_.height) throw std::logic_error("the picture has rows missing");
  for (Destination& destination : destinations_) {
    destination.writer->finish();
    destination.file.close();
  }
  for (Destination& destination : destinations_) destination.file.publish();
}

}  // namespace mpitrace
