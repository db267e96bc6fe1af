#pragma once

#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "common/base/hash.h"
#include "master/output/image_writer.h"
#include "master/output/output_lock.h"
#include "master/output/output_names.h"

namespace mpitrace {

struct PicturePlan {
  std::vector<ImagePath> images;
  ImageHeader header;
};

// One picture's files, while they are written.
class PictureFiles {
 public:
  // If `hash` is given, it gets what the first file stores.
  PictureFiles(const PicturePlan& plan, const Encoding& encoding, RunningHash* hash);

  // From the top. If it is `unsaved`, take_unsaved() will give it back.
  void write(const Strip& strip, bool unsaved);
  // Reads those strips back from the files.
  void take_unsaved(const std::function<void(const Strip&)>& take);
  // No file appears until all are whole.
  void publish(bool durably, const OutputLock& lock);

 private:
  struct Destination {
    explicit Destination(const std::filesystem::path& path) : file(path) {}
    OutputFile file;
    std::unique_ptr<ImageWriter> writer;
    // Indexes Strip::chunks.
    std::size_t format_number = 0;
  };
  struct WrittenChunk {
    Destination* destination;
    Rows rows;
    std::uint32_t checksum;
    std::uint64_t offset;
    std::size_t size;
  };
  struct WrittenStrip {
    Rows rows;
    std::vector<WrittenChunk> chunks;
  };

  void stamp_from_outside() const;

  std::vector<ImageFormat> formats_;
  std::string stamp_;
  RunningHash* hash_;
  std::list<Destination> destinations_;
  std::vector<WrittenStrip> unsaved_;
};

}  // namespace mpitrace
