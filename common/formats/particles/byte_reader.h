#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "common/formats/particles/file_cursor.h"

namespace mpitrace {

// Takes numbers of either byte order from some bytes. Throws CutShort beyond their end.
class ByteReader {
 public:
  ByteReader(std::string_view bytes, std::endian order) : bytes_(bytes), order_(order) {}

  std::string_view take_bytes(std::uint64_t count) {
    if (count > left()) throw CutShort("it ends within a frame");
    return bytes_.substr(std::exchange(used_, used_ + count), count);
  }

  template <class Number>
  Number take() {
    std::array<char, sizeof(Number)> bytes{};
    std::memcpy(bytes.data(), take_bytes(bytes.size()).data(), bytes.size());
    if (order_ != std::endian::native) std::ranges::reverse(bytes);
    return std::bit_cast<Number>(bytes);
  }

  std::size_t used() const { return used_; }
  std::size_t left() const { return bytes_.size() - used_; }

 private:
  std::string_view bytes_;
  std::endian order_;
  std::size_t used_ = 0;
};

// Returns the range's bytes, or fewer if the file ends within it.
inline std::string read_range(const std::filesystem::path& path, const FileRange& range) {
  constexpr std::size_t kMostAtOnce = std::size_t{1} << 30U;
  SourceStream stream(path, range);
  std::string bytes(range.bytes, '\0');
  std::size_t filled = 0;
  while (const std::size_t added = stream
                                       .read(std::span(bytes).subspan(
                                           filled, std::min(kMostAtOnce, bytes.size() - filled)))
                                       .size())
    filled += added;
  bytes.resize(filled);
  return bytes;
}

}  // namespace mpitrace
