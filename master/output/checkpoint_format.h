#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/image/encoding.h"
#include "master/output/identity.h"

// The bytes of a checkpoint, as docs/checkpoints.md gives them.
namespace mpitrace {

struct CheckpointHeader {
  static constexpr std::size_t kMaxBytes = 4096;

  // Of a run with several: those before the one whose strips follow.
  int pictures_done = 0;
  int strip_rows = 0;
  Identity identity;
  // The hash of the files of the pictures that are done. Empty if there are none, or in version 1.
  std::string files_done{};

  std::string to_text() const;
  // Whether a file's first bytes, however few, are those of a checkpoint.
  static bool may_start(std::string_view bytes);

  // Removes it from the front of `bytes`. Returns nothing if they end within it, and throws
  // InputError, with a message that follows the file's name, if they are no header that we can
  // read.
  static std::optional<CheckpointHeader> take_from(std::string_view& bytes);
};

// A record starts with its size, and ends with a checksum that depends on `seed`.
inline constexpr std::size_t kRecordSizeBytes = 8;
std::uint64_t record_size(std::string_view first_bytes);
std::string to_record(const Strip& strip, std::uint64_t seed);
// Returns nothing for one that is torn or damaged.
std::optional<Strip> from_record(std::string_view record, std::uint64_t seed);

}  // namespace mpitrace
