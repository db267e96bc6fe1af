#pragma once

#include <string>
#include <vector>

#include "common/formats/assets/line_error.h"
#include "common/formats/tokenizer.h"

namespace mpitrace {

// Throws InputError if an OBJ or MTL file that starts with `head` is not text.
void check_wavefront_start(std::string_view head);
// Returns whether that check would pass.
bool starts_as_wavefront(std::string_view head);

// Returns the size of a start of the text that is sure to end between two statements, or 0.
std::size_t size_of_whole_statements(std::string_view text);

// Reads the statements of an OBJ or MTL file. A backslash at a line's end continues the line.
class WavefrontLines {
 public:
  explicit WavefrontLines(std::string_view text)
      : end_(text.end()), tokens_(text, {.slash_comments = false}) {}

  // Returns the next statement's keyword, which is empty at the end of the text.
  std::string_view next_keyword();
  // Returns the statement's next word, which is empty at its end.
  std::string_view word();
  std::string_view peek() { return tokens_.peek_on_line(); }
  // Returns the numbers that come next, which may have a decimal point or comma. The result is
  // valid until the next call.
  const std::vector<double>& numbers();
  // Returns the rest of the line, since a name may contain blanks.
  std::string_view name() const { return tokens_.rest_of_line(); }
  [[noreturn]] void refuse(const std::string& cause) const {
    throw LineError(tokens_.here(), cause);
  }
  const char* here() const { return tokens_.here().data(); }

  // These two are shortcuts for plainly written text, and may return false for other text.
  bool is_at_line_end() const { return here() != end_ && (*here() == '\n' || *here() == '\r'); }
  // Takes a space and the next word, if parse(text) removes all of it from the front of `text`.
  bool take_plain(const auto& parse) {
    if (here() == end_ || *here() != ' ') return false;
    std::string_view rest(here() + 1, end_);
    if (!parse(rest) || rest.empty() || (rest[0] != ' ' && rest[0] != '\n' && rest[0] != '\r'))
      return false;
    tokens_.return_to(rest);
    return true;
  }

 private:
  const char* end_;
  Tokenizer tokens_;
  bool has_begun_ = false;
  std::vector<double> numbers_;
};

}  // namespace mpitrace
