#pragma once

#include <string_view>

#include "common/base/error.h"

namespace mpitrace {

// Takes an image's numbers from the front of its bytes. Throws InputError at their end.
struct ImageBytes {
  std::string_view rest;

  void require(std::size_t count) const {
    if (count > rest.size()) throw InputError("it is cut short");
  }
  void skip(std::size_t count) {
    require(count);
    rest.remove_prefix(count);
  }
  unsigned byte() { return little_endian(1); }
  // `count` is at most 4.
  std::uint32_t little_endian(unsigned count) {
    require(count);
    std::uint32_t value = 0;
    for (unsigned i = 0; i < count; ++i)
      value |= std::uint32_t{static_cast<unsigned char>(rest[i])} << 8 * i;
    rest.remove_prefix(count);
    return value;
  }
};

}  // namespace mpitrace
