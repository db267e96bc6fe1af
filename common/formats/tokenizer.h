#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "common/formats/sources.h"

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

  // These return the next token on this line, or else an empty span just after the last token.
  SourceSpan next_on_line();
  SourceSpan peek_on_line();

  // These return the next token on any line. It is empty only at the end of the text.
  SourceSpan next();
  SourceSpan peek();

  // Returns the rest of the line without surrounding blanks or quotes. Comment markers count as
  // ordinary characters.
  std::string_view rest_of_line() const;
  void skip_line();
  const char* line_end(const char* from) const;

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

  // Returns the end of the blank or comment that starts at `from`, or `from` if none does.
  const char* after_gap(const char* from) const;
  const char* after_remark(const char* from) const;
  const char* after_blanks(const char* from) const;
  const char* after_quote(const char* from) const;
  const char* after_word(const char* from) const;

  Syntax syntax_;
  std::array<Kind, 256> kinds_{};
  const char* at_;
  const char* end_;
  // This points at the text's last "*/", or at its start if there is none. It tells without a
  // search whether a block comment is closed.
  const char* last_close_;
};

// Returns the text without leading spaces, tabs and Unicode spaces.
std::string_view trim_front(std::string_view text);

}  // namespace mpitrace
