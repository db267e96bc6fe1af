#pragma once

#include "common/formats/particles/first_frame.h"
#include "common/scene/particles/packed_bricks.h"

// All of a packed file but its bricks. docs/packed-files.md has the format.
namespace mpitrace {

struct PackedHeader {
  int frame = 1;
  std::uint64_t particles = 0;
  std::uint64_t bricks = 0;
  Columns columns;
  std::optional<Affine> cell;
  FirstFrame first;
  // FirstFrame::selected is the outline for this selection.
  std::string selection;
  // This is the sum of entry_checksum() over the table.
  std::uint64_t table_checksum = 0;
};

// One brick's line in the table.
struct BrickEntry {
  PackedBrick brick;
  // There is one range for each column.
  std::vector<ValueRange> ranges;
};

// The header's size does not depend on its table_checksum.
std::string encode_header(const PackedHeader& header);
std::string encode_entry(const BrickEntry& entry);
std::size_t entry_bytes(std::size_t columns);
std::uint64_t entry_checksum(std::string_view entry, std::uint64_t number);

// Returns the checksum of the header, which covers all the file, or nothing if the file does not
// start as a packed one does.
std::optional<std::uint64_t> packed_file_identity(const std::filesystem::path& path);

// A packed file's header and table, which have been checked. Failures throw InputError with the
// bare cause.
class PackedIndex {
 public:
  explicit PackedIndex(const std::filesystem::path& path);

  const PackedHeader& header() const { return header_; }
  std::uint64_t identity() const { return identity_; }
  // Calls visit(entry) for each brick, in order. It may throw after the last.
  void for_each(const std::function<void(const BrickEntry&)>& visit) const;

 private:
  GzipFile file_;
  PackedHeader header_;
  std::uint64_t identity_ = 0;
  std::uint64_t table_offset_ = 0;
};

}  // namespace mpitrace
