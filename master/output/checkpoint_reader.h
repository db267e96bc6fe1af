#pragma once

#include "common/image/strip_layout.h"
#include "master/output/checkpoint_format.h"
#include "master/output/disk_file.h"

namespace mpitrace {

// Reads a checkpoint from start to end, and changes nothing in it.
class CheckpointReader {
 public:
  // Throws as CheckpointHeader::take_from() does. The file must outlive the reader.
  explicit CheckpointReader(const DiskFile& file);

  // There is no header if the file ends within it.
  const std::optional<CheckpointHeader>& header() const { return header_; }
  std::uint64_t checksum_seed() const { return checksum_seed_; }
  // Returns the offset of the next record.
  std::uint64_t offset() const { return offset_; }

  // Returns nothing at the file's end, or at a record that is torn, damaged or no strip of
  // `layout`.
  std::optional<Strip> next_strip(StripLayout layout);

 private:
  const DiskFile& file_;
  std::uint64_t file_size_;
  std::optional<CheckpointHeader> header_;
  std::uint64_t checksum_seed_ = 0;
  std::uint64_t offset_ = 0;
};

// Returns nothing unless the file is a checkpoint with a sound header.
std::optional<CheckpointHeader> read_checkpoint_header(const std::filesystem::path& path);

}  // namespace mpitrace
