#pragma once

#include <string>
#include <vector>

#include "common/formats/tokenizer.h"

namespace mpitrace {

// The statements of an OBJ or MTL file. A backslash at a line's end joins the next line on.
class WavefrontLines {
 public:
  // Throws InputError unless it is text.
  explicit WavefrontLines(std::string_view text);

  // Of the next statement, in lower case; empty at the end of the text.
  std::string next_keyword();
  // Empty at the end of the statement.
  SourceSpan word();
  SourceSpan peek() { return tokens_.peek_on_line(); }
  // Those that come next, with a point or a comma. They last until the next call.
  const std::vector<double>& numbers();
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
