#pragma once

#include <array>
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

// The distances in bytes at which a picture's data tends to repeat. None may be 0, and those beyond
// deflate's window of 32 KiB go unused.
using MatchDistances = std::array<std::size_t, 3>;

// Compresses rows that hold the differences between neighbouring pixels. It tries only the given
// distances, which makes it several times as fast as the fastest level of zlib or libdeflate.
// Unlike ISA-L's, its bytes are the same on every processor.
std::string deflate_rows(std::string_view bytes, MatchDistances distances, DeflateForm form);

// Returns at most `size` bytes, and fewer if the data is damaged.
std::string inflate_up_to(std::size_t size, std::string_view packed, DeflateForm form);

}  // namespace mpitrace
