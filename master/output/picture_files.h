#pragma once

#include <list>
#include <memory>
#include <vector>

#include "common/base/hash.h"
#include "master/output/image_writer.h"
#include "master/output/manifest.h"
#include "master/output/output_lock.h"
#include "master/output/output_names.h"

namespace mpitrace {

// The files that one picture goes to, and what their headers say of it.
struct PicturePlan {
  std::vector<ImagePath> images;
  ImageMetadata metadata;
  // The manifest lacks its checksum. A frame that has only its stamp gets none.
  std::optional<Manifest> manifest{};
  bool may_add_manifest_file = false;
  // If this is set, the whole files get their names for being held back.
  bool holds_back = false;
};

// One picture's files, while they are written.
class PictureFiles {
 public:
  PictureFiles(PicturePlan plan, const Encoding& encoding);

  // Strips must come in order, from the top.
  void write(const Strip& strip);
  int strips_written() const { return static_cast<int>(written_.size()); }
  // Reads a strip back from the part files. `index` counts from the picture's top.
  Strip read(int index);
  // Renames the part files to their targets, but only once all are complete.
  void publish(bool durably, const OutputLock& lock);
  // Returns the hash of the first file's chunks.
  std::string checksum() const { return hash_.hex(); }

 private:
  struct Destination {
    explicit Destination(const std::filesystem::path& path) : file(path) {}
    OutputFile file;
    std::unique_ptr<ImageWriter> writer;
    // The index of the file's format in Strip::chunks.
    std::size_t format_index = 0;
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

  void set_times_and_attributes() const;

  std::vector<ImageFormat> formats_;
  PicturePlan plan_;
  RunningHash hash_;
  // A list keeps the addresses stable, to which the writers and written_ point.
  std::list<Destination> destinations_;
  std::vector<WrittenStrip> written_;
};

}  // namespace mpitrace
