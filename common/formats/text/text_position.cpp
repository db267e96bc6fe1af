#include "common/formats/text/text_position.h"

#include <algorithm>
#include <cstring>

namespace mpitrace {
namespace {

// Counts the indices below `size` that pass the test. Sums of one byte vectorize best.
std::uint64_t count_indices(std::size_t size, const auto& test) {
  constexpr std::size_t kRun = 240;
  std::uint64_t total = 0;
  for (std::size_t first = 0; first < size; first += kRun) {
    const std::size_t end = std::min(size, first + kRun);
    std::uint8_t sum = 0;
    for (std::size_t i = first; i < end; ++i) sum += test(i) ? 1 : 0;
    total += sum;
  }
  return total;
}

std::uint64_t count_line_ends(std::string_view text) {
  const std::uint64_t feeds = count_line_feeds(text);
  if (text.find('\r') == std::string_view::npos) return feeds;
  const auto is_lone_return = [&](std::size_t i) {
    return static_cast<int>(text[i] == '\r') > static_cast<int>(text[i + 1] == '\n');
  };
  return feeds + count_indices(text.size() - 1, is_lone_return) + (text.ends_with('\r') ? 1 : 0);
}

}  // namespace

std::uint64_t count_line_feeds(std::string_view text) {
  return count_indices(text.size(), [&](std::size_t i) { return text[i] == '\n'; });
}

std::uint64_t count_characters(std::string_view text) {
  return count_indices(text.size(), [&](std::size_t i) {
    return (static_cast<unsigned char>(text[i]) & 0xc0U) != 0x80U;
  });
}

std::size_t last_line_start(std::string_view text) {
  std::size_t start = 0;
  for (const char end : {'\n', '\r'}) {
    if (start == text.size()) break;
    if (const void* found = memrchr(text.data() + start, end, text.size() - start))
      start = static_cast<const char*>(found) - text.data() + 1;
  }
  return start;
}

std::size_t size_of_whole_lines(std::string_view text) {
  // An LF may follow a CR at the end.
  if (text.ends_with('\r')) text.remove_suffix(1);
  return last_line_start(text);
}

TextPosition TextPosition::after(std::string_view text) const {
  const std::size_t start = last_line_start(text);
  TextPosition end = start == 0 ? *this : TextPosition{line + count_line_ends(text)};
  text.remove_prefix(start);
  if (end.bytes == 0 && text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  end.bytes += text.size();
  end.characters += count_characters(text);
  return end;
}

}  // namespace mpitrace
