#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "common/formats/sources.h"

namespace mpitrace {

// How a format's text falls into tokens.
struct Syntax {
  bool hash_comments = true;
  bool slash_comments = true;
  bool block_comments = false;
  // A (remark) at the end of a line is a comment.
  bool remarks = false;
  // Each of these is a token by itself.
  std::string_view punctuation{};
  // Blanks beside one of these do not end a token.
  std::string_view joiners{};
};

// Tokens are views of the text, so each is its own SourceSpan. Lines end in LF, CRLF or CR. A byte
// order mark and Unicode's spaces are blanks. A double quote at a token's start, or after an =,
// runs to the next.
class Tokenizer {
 public:
  Tokenizer(std::string_view text, const Syntax& syntax);

  // The next token on this line; if there is none, an empty one just after the last.
  SourceSpan next_on_line();
  SourceSpan peek_on_line();

  // The same on any line: it is empty only at the end of the text.
  SourceSpan next();
  SourceSpan peek();

  // In which a comment's sign is a letter; without blanks or quotes around it.
  std::string_view rest_of_line() const;
  void skip_line();
  const char* line_end(const char* from) const;

  // An empty place just after the last token.
  SourceSpan here() const { return {at_, at_}; }

  // If the text goes on with exactly these tokens and blanks, passes them and returns true.
  bool take_verbatim(std::string_view run);
  // Goes back, so that `token` comes next.
  void return_to(SourceSpan token) { at_ = token.data(); }

 private:
  enum class Kind : std::uint8_t { kWord, kJoiner, kBlank, kLineEnd, kPunctuation, kDepends };

  Kind kind_of(char letter) const { return kinds_[static_cast<unsigned char>(letter)]; }

  // The end of the blank or comment that starts there, or `from` itself.
  const char* after_gap(const char* from) const;
  const char* after_remark(const char* from) const;
  const char* after_blanks(const char* from) const;
  const char* after_quote(const char* from) const;
  const char* after_word(const char* from) const;

  Syntax syntax_;
  std::array<Kind, 256> kinds_{};
  const char* at_;
  const char* end_;
  // Of a block comment; the start, if there is none.
  const char* last_close_;
};

// Without the spaces, tabs and Unicode spaces at its start.
std::string_view trim_front(std::string_view text);

}  // namespace mpitrace
