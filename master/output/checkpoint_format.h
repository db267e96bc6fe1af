#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/image/encoding.h"
#include "master/output/identity.h"

// The checkpoint's file format, which docs/checkpoints.md specifies. A text header is followed by
// one record for each strip, in any order. A record holds the strip's chunks for each output
// format. Its numbers are little-endian 64-bit words.
//
//   header   mpitrace checkpoint 2
//            pictures-done N
//            strip-rows N
//            files-done HASH     (files_hash; only if pictures are done)
//            inputs HASH         (not in version 1)
//            NAME VALUE          (for each of the identity's settings)
//            checksum HASH       (of the lines above)
//
//   record   [record size][first row][row count][output count] output... [checksum]
//   output   [chunk count] chunk...
//   chunk    [first row][row count][Chunk::checksum][byte count] encoded bytes
namespace mpitrace {

struct CheckpointHeader {
  // Only long selections and lists of colours make a header larger than kUsualBytes.
  static constexpr std::size_t kUsualBytes = 4096;
  static constexpr std::size_t kMaxBytes = std::size_t{16} << 20U;

  // The number of complete pictures before the one whose strips follow.
  int pictures_done = 0;
  int strip_rows = 0;
  Identity identity;
  // The hash of the complete pictures' files. It is empty if there are none, and in version 1.
  std::string files_hash{};

  std::string to_text() const;
  // Returns whether a file's first bytes, however few, could be the start of a checkpoint.
  static bool could_be_checkpoint(std::string_view bytes);

  // Parses a header and removes it from the front of `bytes`. Returns nothing if the header is
  // truncated. Throws InputError if it is damaged or unsupported; the message is worded to follow
  // the file's name.
  static std::optional<CheckpointHeader> take_from(std::string_view& bytes);
};

// A record starts with its size.
inline constexpr std::size_t kRecordSizeBytes = 8;
std::uint64_t record_size(std::string_view first_bytes);
// The checksum's `seed` is the hash of the file's header, so a record that is left over from
// another picture is not valid.
std::string to_record(const Strip& strip, std::uint64_t seed);
// Returns nothing if the record is torn or damaged.
std::optional<Strip> from_record(std::string_view record, std::uint64_t seed);

}  // namespace mpitrace
