#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "common/formats/sources.h"
#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"

namespace mpitrace {

// The rules by which a format's text is split into tokens.
struct Syntax {
  bool hash_comments = true;
  bool slash_comments = true;
  bool block_comments = false;
  // If set, a (remark) in parentheses at the end of a line is a comment.
  bool remarks = false;
  // Each of these characters is a token by itself.
  std::string_view punctuation{};
  // Blanks beside one of these characters do not end a token.
  std::string_view joiners{};
};

// Splits a text into tokens, which are views of it and so serve as SourceSpans. Lines end in LF,
// CRLF or CR. A byte order mark and Unicode's spaces are blanks. A double quote at a token's start,
// or after an =, extends the token to the closing quote.
class Tokenizer {
 public:
  Tokenizer(std::string_view text, const Syntax& syntax);
  // Goes on with another text.
  void reset(std::string_view text);

  // These return the next token on this line, or else an empty span just after the last token.
  SourceSpan next_on_line() {
    return at_ != end_ && kind_of(*at_) == Kind::kLineEnd ? here() : next_on_unfinished_line();
  }
  SourceSpan peek_on_line();

  // These return the next token on any line. It is empty only at the end of the text.
  SourceSpan next() {
    const char* const start = after_spacing(at_);
    const char* end = start;
    while (end != end_ && kind_of(*end) == Kind::kWord) ++end;
    if (end == start || !plainly_ends_token(end)) return next_of_any_kind();
    at_ = end;
    return {start, end};
  }
  SourceSpan peek();
  bool is_at_end() {
    const char* const start = after_spacing(at_);
    return start == end_ || (kind_of(*start) == Kind::kContextual && peek().empty());
  }

  // These four are shortcuts for plainly written text, which spare a pass over the token. They may
  // fail on other text, which must then be read as usual.

  // Returns whether the next token is `keyword`, in any case, and consumes it if so. Returns
  // nothing if it cannot tell.
  [[gnu::always_inline]] std::optional<bool> take_keyword(std::string_view keyword) {
    const char* const start = after_spacing(at_);
    if (end_ - start <= std::ssize(keyword) || kind_of(*start) != Kind::kWord) return std::nullopt;
    const std::string_view word(start, keyword.size());
    if (std::memcmp(start, keyword.data(), keyword.size()) != 0 &&
        !equal_ignoring_case(word, keyword))
      return false;
    if (!plainly_ends_token(word.end())) return std::nullopt;
    at_ = word.end();
    return true;
  }
  // Consumes the next token, if it is a number from `least` to `most`.
  [[gnu::always_inline]] bool take_number(double& value, double least, double most) {
    return take_numbers_at(after_spacing(at_), std::span<double, 1>(&value, 1), least, most);
  }
  // Consumes the next token on this line, if it is such numbers joined by commas.
  template <std::size_t N>
  [[gnu::always_inline]] bool take_numbers_on_line(std::array<double, N>& values, double least,
                                                   double most) {
    return take_numbers_at(after_narrow_blanks(at_), std::span(values), least, most);
  }
  // Does the same for three whole numbers from 0 to 255.
  bool take_bytes_on_line(std::array<std::uint64_t, 3>& values) {
    const char* at = after_narrow_blanks(at_);
    if (at >= last_gap_) return false;
#pragma GCC unroll 3
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i > 0 && *at++ != ',') return false;
      const char* const first = at;
      values[i] = 0;
      at = append_digits(first, DistantEnd{end_}, values[i]);
      if (at == first || at - first > 3 || values[i] > 255) return false;
    }
    if (!plainly_ends_token(at)) return false;
    at_ = at;
    return true;
  }

  // Returns the rest of the line without surrounding blanks or quotes. Comment markers count as
  // ordinary characters.
  std::string_view rest_of_line() const;
  void skip_line() { at_ = line_end(at_); }
  const char* line_end(const char* from) const {
    while (from != end_ && kind_of(*from) != Kind::kLineEnd) ++from;
    return from;
  }

  // Returns an empty span just after the last token.
  SourceSpan here() const { return {at_, at_}; }

  // Consumes `expected` and returns true, if the text continues with exactly those characters and
  // then a blank or a line end.
  bool take_verbatim(std::string_view expected);
  // Rewinds, so that `token` comes next.
  void return_to(SourceSpan token) { at_ = token.data(); }

 private:
  // The classes of bytes. A kContextual byte may start a comment, a quote or a Unicode space, or be
  // part of a word. after_word() relies on kWord and kJoiner coming first.
  enum class Kind : std::uint8_t { kWord, kJoiner, kBlank, kLineEnd, kPunctuation, kContextual };

  Kind kind_of(char letter) const { return kinds_[static_cast<unsigned char>(letter)]; }

  const char* after_narrow_blanks(const char* from) const {
    while (from != end_ && kind_of(*from) == Kind::kBlank) ++from;
    return from;
  }
  const char* after_spacing(const char* from) const {
    while (from != end_ && (kind_of(*from) == Kind::kBlank || kind_of(*from) == Kind::kLineEnd))
      ++from;
    return from;
  }
  // Returns true only if a token must end at `at`, given that its last byte is no joiner.
  [[gnu::always_inline]] bool plainly_ends_token(const char* at) const {
    if (at == end_ || kind_of(*at) == Kind::kLineEnd) return true;
    if (kind_of(*at) != Kind::kBlank) return false;
    if (syntax_.joiners.empty()) return true;
    at = after_narrow_blanks(at + 1);
    return at == end_ || kind_of(*at) == Kind::kWord || kind_of(*at) == Kind::kLineEnd;
  }
  template <std::size_t N>
  [[gnu::always_inline]] bool take_numbers_at(const char* at, std::span<double, N> values,
                                              double least, double most) {
    if (at >= last_gap_) return false;
#pragma GCC unroll 3
    for (std::size_t i = 0; i < N; ++i) {
      if (i > 0 && *at++ != ',') return false;
      at = parse_number(at, DistantEnd{end_}, values[i]);
      if (at == nullptr || values[i] < least || values[i] > most) return false;
    }
    if (!plainly_ends_token(at)) return false;
    at_ = at;
    return true;
  }

  SourceSpan next_on_unfinished_line();
  SourceSpan next_of_any_kind();
  // Returns the end of the blank or comment that starts at `from`, or `from` if none does.
  const char* after_gap(const char* from) const;
  const char* after_remark(const char* from) const;
  const char* after_blanks(const char* from) const;
  const char* after_quote(const char* from) const;
  // Returns whether a # within a word starts a colour, as in O:#ff0000, and so no comment.
  bool is_hex_colour(const char* word, const char* at) const;
  const char* after_word(const char* from) const;

  Syntax syntax_;
  std::array<Kind, 256> kinds_{};
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  // A number that starts before this has a DistantEnd.
  const char* last_gap_ = nullptr;
  // This points at the text's last "*/", or at its start if there is none. It tells without a
  // search whether a block comment is closed.
  const char* last_close_ = nullptr;
};

// Returns the text without leading spaces, tabs and Unicode spaces.
std::string_view trim_front(std::string_view text);

}  // namespace mpitrace
