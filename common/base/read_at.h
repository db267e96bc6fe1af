#pragma once

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace mpitrace {

// Fills the buffer from this offset of a file, as far as the file goes, and returns the filled
// part. Returns nothing, with errno set, if that fails.
inline std::optional<std::string_view> read_at(int descriptor, std::uint64_t offset,
                                               std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count = pread(descriptor, buffer.data() + filled, buffer.size() - filled,
                                static_cast<off_t>(offset + filled));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return std::nullopt;
    filled += std::max<ssize_t>(count, 0);
  }
  return std::string_view(buffer.data(), filled);
}

}  // namespace mpitrace
