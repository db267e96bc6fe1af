#include "master/formats/assets/wavefront_lines.h"

#include <algorithm>
#include <utility>

#include "master/text/numbers.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

std::optional<double> with_decimal_comma(std::string word) {
  std::ranges::replace(word, ',', '.');
  return to_number(word);
}

}  // namespace

WavefrontLines::WavefrontLines(std::string_view text)
    : text_(text), tokens_(text, {.slash_comments = false}) {
  if (text.substr(0, 512).find('\0') != std::string_view::npos)
    throw InputError("it is binary or UTF-16; save it as UTF-8 text");
}

std::string WavefrontLines::next_keyword() {
  if (std::exchange(has_begun_, true)) tokens_.skip_line();
  return lower_case(tokens_.next());
}

Place WavefrontLines::word() {
  Place word = tokens_.next_on_line();
  while (word == "\\") word = tokens_.next();
  if (word.ends_with('\\')) {
    word.remove_suffix(1);
    tokens_.return_to({word.end(), 1});
  }
  return word;
}

const std::vector<double>& WavefrontLines::numbers() {
  numbers_.clear();
  for (Place next = word(); !next.empty(); next = word()) {
    std::optional<double> number = to_number(next);
    if (!number) number = with_decimal_comma(std::string(next));
    if (!number) {
      tokens_.return_to(next);
      break;
    }
    numbers_.push_back(*number);
  }
  return numbers_;
}

std::string_view WavefrontLines::name() {
  const char* const start = tokens_.here().data();
  std::string_view name = trim_front({start, tokens_.line_end(start)});
  name = name.substr(0, name.find_last_not_of(" \t") + 1);
  const bool is_quoted = name.size() > 1 && name[0] == '"' && name.find('"', 1) == name.size() - 1;
  return is_quoted ? name.substr(1, name.size() - 2) : name;
}

void WavefrontLines::refuse(std::string_view cause) const {
  throw InputError(
      fmt::format("line {}: {}", line_at(text_, tokens_.here().data() - text_.data()), cause));
}

}  // namespace mpitrace
