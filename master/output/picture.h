#pragma once

#include <list>
#include <map>
#include <vector>

#include "common/image/encode.h"
#include "common/protocol/messages.h"
#include "master/output/image_writer.h"
#include "master/output/output_names.h"

namespace mpitrace {

// One picture on its way into its files. Blocks may come in any order.
class Picture {
 public:
  Picture(const std::vector<ImagePath>& images, Resolution size, const Encoding& encoding);

  void add(Rendered block);

  // Once every row is in. No file appears until all are whole.
  void publish();

 private:
  struct Destination {
    explicit Destination(const std::filesystem::path& path) : file(path) {}

    OutputFile file;
    std::unique_ptr<ImageWriter> writer;
    // Indexes Strip::chunks.
    std::size_t format_number = 0;
  };

  struct PartStrip {
    PixelRows pixels;
    int rows_in = 0;
  };

  void add(const PixelRows& pixels);
  void add(Strip strip);

  Resolution size_;
  int alignment_;
  StripEncoder encoder_;
  std::list<Destination> destinations_;
  // Both by first row.
  std::map<int, PartStrip> part_strips_;
  std::map<int, Strip> early_strips_;
  int rows_written_ = 0;
};

}  // namespace mpitrace
