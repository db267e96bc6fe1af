#pragma once

#include <list>
#include <map>
#include <vector>

#include "common/base/hash.h"
#include "master/output/checkpoint.h"
#include "master/output/image_writer.h"
#include "master/output/output_names.h"

namespace mpitrace {

// One picture on its way into its files, which take strips from the top. One that comes early waits
// in memory, or in the checkpoint if too many do.
class Picture {
 public:
  static constexpr std::size_t kMostBytesWaiting = std::size_t{32} << 20U;

  // It starts with the checkpoint's strips. If `hash` is given, it gets what the first file stores.
  Picture(const std::vector<ImagePath>& images, StripLayout layout, const Encoding& encoding,
          Checkpoint& checkpoint, RunningHash* hash = nullptr,
          std::size_t most_bytes_waiting = kMostBytesWaiting);

  // Each strip once.
  void add(Strip strip);

  // Writes the next strip. Returns false if it has not come.
  bool write_next();

  // Puts all strips so far into the checkpoint. Later ones then go there as they come.
  void start_saving();

  // Once every strip is in. No file appears until all are whole.
  void publish();

 private:
  struct Destination {
    explicit Destination(const std::filesystem::path& path) : file(path) {}

    OutputFile file;
    std::unique_ptr<ImageWriter> writer;
    // Indexes Strip::chunks.
    std::size_t format_number = 0;
  };

  // Where a chunk lies in a file, from which a late first checkpoint can take it.
  struct WrittenChunk {
    Destination* destination;
    Rows rows;
    std::uint32_t checksum;
    std::uint64_t offset;
    std::size_t size;
  };

  void write(const Strip& strip);

  StripLayout layout_;
  std::size_t formats_;
  Checkpoint& checkpoint_;
  RunningHash* hash_;
  std::list<Destination> destinations_;
  int rows_written_ = 0;
  std::vector<WrittenChunk> unsaved_;
  bool saving_;

  // By first row.
  std::map<int, Strip> waiting_;
  std::size_t room_;
};

}  // namespace mpitrace
