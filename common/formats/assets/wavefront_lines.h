#pragma once

#include <string>
#include <vector>

#include "common/formats/assets/model_tokens.h"

namespace mpitrace {

// Throws InputError if an OBJ or MTL file that starts with `head` is not text.
void check_wavefront_start(std::string_view head);

// Returns the size of a start of the text that is sure to end between two statements, or 0.
std::size_t size_of_whole_statements(std::string_view text);

// Reads the statements of an OBJ or MTL file. A backslash at a line's end continues the line.
class WavefrontLines {
 public:
  explicit WavefrontLines(std::string_view text) : tokens_(text, {.slash_comments = false}) {}

  // Returns the next statement's keyword, which is empty at the end of the text.
  std::string_view next_keyword();
  // Returns the statement's next word, which is empty at its end.
  std::string_view word();
  std::string_view peek();
  // Returns the numbers that come next, which may have a decimal point or comma. The result is
  // valid until the next call.
  const std::vector<double>& numbers();
  // Returns the rest of the line, since a name may contain blanks.
  std::string_view name() { return tokens_.rest_of_line(); }
  [[noreturn]] void refuse(const std::string& cause) const {
    throw LineError(tokens_.here(), cause);
  }
  ModelTokens& tokens() { return tokens_; }

 private:
  ModelTokens tokens_;
  bool has_begun_ = false;
  std::vector<double> numbers_;
};

}  // namespace mpitrace
