#include "common/formats/assets/wavefront_lines.h"

#include <utility>

#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"

namespace mpitrace {

WavefrontLines::WavefrontLines(std::string_view text)
    : text_(text), tokens_(text, {.slash_comments = false}) {
  if (text.substr(0, 512).find('\0') != std::string_view::npos)
    throw InputError("it is binary or UTF-16; save it as UTF-8 text");
}

std::string WavefrontLines::next_keyword() {
  if (std::exchange(has_begun_, true)) tokens_.skip_line();
  return lower_case(tokens_.next());
}

SourceSpan WavefrontLines::word() {
  SourceSpan word = tokens_.next_on_line();
  while (word == "\\") word = tokens_.next();
  if (word.ends_with('\\')) {
    word.remove_suffix(1);
    tokens_.return_to({word.end(), 1});
  }
  return word;
}

const std::vector<double>& WavefrontLines::numbers() {
  numbers_.clear();
  for (SourceSpan next = word(); !next.empty(); next = word()) {
    const std::optional<double> number = to_number_in_any_locale(next);
    if (!number) {
      tokens_.return_to(next);
      break;
    }
    numbers_.push_back(*number);
  }
  return numbers_;
}

}  // namespace mpitrace
