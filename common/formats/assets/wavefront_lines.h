#pragma once

#include <string>
#include <vector>

#include "common/formats/tokenizer.h"

namespace mpitrace {

// Reads the statements of an OBJ or MTL file. A backslash at a line's end continues the line.
class WavefrontLines {
 public:
  // Throws InputError if the file is not text.
  explicit WavefrontLines(std::string_view text);

  // Returns the next statement's keyword in lower case, or an empty string at the end of the text.
  std::string next_keyword();
  // Returns the statement's next word, which is empty at its end.
  SourceSpan word();
  SourceSpan peek() { return tokens_.peek_on_line(); }
  // Returns the numbers that come next, which may have a decimal point or comma. The result is
  // valid until the next call.
  const std::vector<double>& numbers();
  // Returns the rest of the line, since a name may contain blanks.
  std::string_view name() const { return tokens_.rest_of_line(); }
  [[noreturn]] void refuse(std::string_view cause) const {
    refuse_line(text_, tokens_.here(), cause);
  }

 private:
  std::string_view text_;
  Tokenizer tokens_;
  bool has_begun_ = false;
  std::vector<double> numbers_;
};

}  // namespace mpitrace
