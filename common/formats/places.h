#pragma once

#include <map>
#include <memory_resource>
#include <string_view>

#include "common/formats/text/text_position.h"

namespace mpitrace {

// A token, or an empty view, in the text of one of the Sources. Its address gives the position that
// a message reports, so a span that is kept for this purpose is called a `place`.
using SourceSpan = std::string_view;

struct FileLine {
  // Files are numbered in the order in which they were opened.
  std::size_t file = 0;
  std::uint64_t line = 1;
};

// The position of a SourceSpan, and what a message shows of its line.
struct Location {
  // A message shows at most this many bytes on either side of the span's start.
  static constexpr std::size_t kBytesBefore = 624;
  static constexpr std::size_t kBytesAfter = 628;

  std::size_t file = 0;
  TextPosition position;
  std::string_view before;
  std::string_view after;
};

// Knows where in the files each text in memory comes from, and so where a SourceSpan does.
class Places {
 public:
  enum class Lifetime : std::uint8_t { kLasting, kPassing };

  // The memory around `text` must hold as much of its first and last line as a Location shows. A
  // null character marks the end of the file.
  void add(std::string_view text, std::size_t file, TextPosition start, Lifetime lifetime);
  void remove(std::string_view text) { texts_.erase(text.data()); }

  // Returns the span itself, or a copy with the same location if its text is passing.
  SourceSpan keep(SourceSpan place);

  // These are fast for places that come in the order of their text.
  Location locate(SourceSpan place) const;
  FileLine line_of(SourceSpan place) const;

 private:
  struct Text {
    std::string_view text;
    std::size_t file;
    Lifetime lifetime;
    TextPosition start;
    // These two describe the last place that was asked for.
    mutable std::size_t last_offset = 0;
    mutable TextPosition last = start;

    TextPosition position_of(SourceSpan place) const;
  };

  // Returns null if no text holds the place.
  const Text* find(SourceSpan place) const;
  const Text& text_of(SourceSpan place) const;

  std::map<const char*, Text, std::greater<>> texts_;
  std::pmr::monotonic_buffer_resource copies_;
};

}  // namespace mpitrace
