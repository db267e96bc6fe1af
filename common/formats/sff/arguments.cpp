#include "common/formats/sff/arguments.h"

#include <cstdint>

#include "common/formats/text/words.h"

namespace mpitrace {

SffArguments::SffArguments(Tokenizer& tokens, SourceSpan keyword) : keyword_(keyword) {
  std::vector<SourceSpan> open;
  // group_start indexes the first field of the innermost open group, or is kClosed after a ')'.
  constexpr std::size_t kClosed = SIZE_MAX;
  std::size_t group_start = kClosed;
  SourceSpan previous = keyword;
  while (true) {
    const SourceSpan token = tokens.peek();
    const bool same_line = token.data() == tokens.peek_on_line().data();
    const bool is_sign = token == "(" || token == ")" || token == ",";
    const bool is_word = !is_sign && !looks_numeric(token);
    const bool goes_on = same_line || !open.empty() || previous == "," || fields_.empty();
    if (token.empty() || !goes_on || (is_word && (open.empty() || !same_line))) break;
    tokens.next();
    if (token == "(") {
      open.push_back(token);
      group_start = fields_.size();
    } else if (token == ")") {
      if (open.empty()) throw SyntaxError(token, "this ')' closes nothing");
      open.pop_back();
      if (group_start < fields_.size())
        fields_[group_start].group_size = fields_.size() - group_start;
      group_start = kClosed;
    } else if (token != ",") {
      fields_.push_back({token});
    } else if (previous == "," || previous == "(") {
      throw SyntaxError(token, "a number is missing before this comma");
    }
    previous = token;
  }
  if (!open.empty()) throw SyntaxError(open.back(), "this '(' is never closed");
  // A missing number is reported at the word that stands in place of the first, or else at the end.
  end_ = tokens.peek_on_line();
  if (!fields_.empty() || end_.empty()) end_ = tokens.here();
}

SourceSpan SffArguments::take() {
  const SourceSpan field = peek();
  ++next_;
  return field;
}

void SffArguments::expect_group(std::size_t size, std::string_view what) const {
  if (next_ >= fields_.size()) return;
  const auto [text, group_size] = fields_[next_];
  if (group_size != 0 && group_size != size) {
    throw SyntaxError(text, fmt::format("{} must have {} numbers, not {}", what, size, group_size));
  }
}

Vec3 SffArguments::vector(std::string_view what) {
  expect_group(3, what);
  return {number(what), number(what), number(what)};
}

Vec3 SffArguments::direction(std::string_view what) {
  const SourceSpan first = peek();
  const Vec3 value = vector(what);
  if (value == Vec3{}) throw SyntaxError(first, fmt::format("{} must not be (0,0,0)", what));
  return unit(value);
}

Rgb SffArguments::colour(std::string_view what) {
  expect_group(3, what);
  return {non_negative(what), non_negative(what), non_negative(what)};
}

void SffArguments::finish() const {
  if (next_ < fields_.size()) {
    throw SyntaxError(peek(), fmt::format("{} has too many numbers", in_quotes(keyword_)));
  }
}

}  // namespace mpitrace
