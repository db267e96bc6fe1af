#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace mpitrace {

// A symbol's code, with its first bit lowest. An unused symbol's length is 0.
struct Code {
  std::uint16_t bits = 0;
  std::uint16_t length = 0;
};

// Returns a complete canonical code (RFC 1951, 3.2.2) for symbols that occur so often. There must
// be from 2 to 2^max_length counts, and max_length is at most 15. The code is nearly as short as
// Huffman's, and is found without a sort, which would cost as much as coding a row of pixels.
std::vector<Code> prefix_code(std::span<const std::uint32_t> counts, int max_length);

}  // namespace mpitrace
