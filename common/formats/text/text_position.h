#pragma once

#include <cstdint>
#include <string_view>

namespace mpitrace {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// A position in a text whose lines end in LF, CRLF or CR. It never lies within a CRLF.
struct TextPosition {
  std::uint64_t line = 1;
  // These measure the line's text before the position, apart from a byte order mark at its start.
  std::uint64_t bytes = 0;
  std::uint64_t characters = 0;

  // Returns the position at the end of `text`, which starts here.
  TextPosition after(std::string_view text) const;
  // Does the same for a text that extent_of() has measured.
  TextPosition after(const TextPosition& extent) const {
    if (extent.line > 0) return {line + extent.line, extent.bytes, extent.characters};
    return {line, bytes + extent.bytes, characters + extent.characters};
  }
};

inline TextPosition extent_of(std::string_view text) { return TextPosition{0}.after(text); }

std::uint64_t count_line_feeds(std::string_view text);

// Counts the bytes that start a UTF-8 character.
std::uint64_t count_characters(std::string_view text);

// Returns the offset after the last CR or LF, or 0 if there is none.
std::size_t last_line_start(std::string_view text);

// Returns the size of the text up to its last line end that is sure to be whole, or 0.
std::size_t size_of_whole_lines(std::string_view text);

}  // namespace mpitrace
