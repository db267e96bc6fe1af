#pragma once

#include <array>
#include <string>

#include "common/base/error.h"
#include "common/formats/text/numbers.h"
#include "common/formats/tokenizer.h"

namespace mpitrace {

// An error at a place in a model's text, which whoever holds that text can give a line number.
class LineError : public InputError {
 public:
  LineError(std::string_view where, const std::string& cause)
      : InputError(cause), place(where.data()) {}

  const char* place;
};

inline bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }
inline bool is_white_space(char letter) {
  return letter == ' ' || letter == '\t' || is_line_end(letter);
}

// Gives a Tokenizer's tokens, but takes plain words and numbers itself, which is several times as
// fast.
class ModelTokens {
 public:
  ModelTokens(std::string_view text, const Syntax& syntax) : rest_(text), tokens_(text, syntax) {}

  // Takes the line's next word if parse(text), which removes a value from the front of `text` or
  // returns false, takes all of it and white space follows. If not, the word may still be a value.
  bool take_plain(const auto& parse) {
    skip_blanks();
    std::string_view rest = rest_;
    if (!parse(rest) || rest.empty() || !is_white_space(rest[0])) return false;
    rest_.remove_prefix(rest.data() - rest_.data());
    return true;
  }

  // The result is no std::optional, whose copies would stall the processor on each number.
  bool take_plain_number(double& number) {
    return take_plain([&](std::string_view& text) {
      const std::optional<double> value = take_number(text);
      if (value) number = *value;
      return value.has_value();
    });
  }

  // Returns whether only blanks come before a line end.
  bool is_at_line_end() {
    skip_blanks();
    return !rest_.empty() && is_line_end(rest_[0]);
  }

  // These are as in Tokenizer.
  std::string_view next_on_line() {
    if (is_at_line_end()) return here();
    const char* const start = rest_.data();
    if (take_plain(take_word)) return {start, rest_.data()};
    return ask(&Tokenizer::next_on_line);
  }

  std::string_view next() {
    const std::string_view before = here();
    while (is_at_line_end()) rest_.remove_prefix(1);
    const char* const start = rest_.data();
    if (take_plain(take_word)) return {start, rest_.data()};
    return_to(before);
    return ask(&Tokenizer::next);
  }

  std::string_view rest_of_line() { return ask(&Tokenizer::rest_of_line); }
  void skip_line() { rest_ = {std::ranges::find_if(rest_, is_line_end), rest_.end()}; }
  std::string_view here() const { return rest_.substr(0, 0); }
  void return_to(std::string_view token) { rest_ = {token.data(), rest_.end()}; }

 private:
  static bool take_word(std::string_view& text) {
    const char* const end = std::ranges::find_if(text, [](unsigned char letter) {
      return letter <= '#' || letter == '/' || letter >= 0x80U;
    });
    const std::size_t size = end - text.begin();
    text.remove_prefix(size);
    return size > 0;
  }

  void skip_blanks() {
    while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\t')) rest_.remove_prefix(1);
  }

  template <class Method>
  std::string_view ask(Method method) {
    tokens_.return_to(rest_);
    const std::string_view answer = (tokens_.*method)();
    return_to(tokens_.here());
    return answer;
  }

  std::string_view rest_;
  Tokenizer tokens_;
};

}  // namespace mpitrace
