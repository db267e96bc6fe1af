#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mpitrace {

enum class DeflateForm : std::uint8_t {
  // This is a whole zlib stream.
  kZlib,
  // These are raw deflate blocks that end on a byte boundary and are not final, so that more may
  // follow.
  kUnfinishedBlocks,
};

// Matches only runs, which is about four times faster than zlib's default, and suits rows that hold
// the differences between neighbouring pixels.
std::string deflate_runs(std::string_view data, DeflateForm form);

// Returns at most `size` bytes, and fewer if the data is damaged.
std::string inflate_up_to(std::size_t size, std::string_view packed, DeflateForm form);

}  // namespace mpitrace
