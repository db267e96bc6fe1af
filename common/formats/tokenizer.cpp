#include "common/formats/tokenizer.h"

#include <algorithm>
#include <utility>

#include "common/formats/diagnostics.h"

namespace mpitrace {
namespace {

// These are the no-break spaces that editors and web pages leave, a few other Unicode spaces, and
// the byte order mark.
constexpr std::array<std::string_view, 7> kWideBlanks = {"\u00a0", "\u2003", "\u2009", "\u200b",
                                                         "\u202f", "\u3000", "\ufeff"};

std::size_t blank_size(std::string_view text) {
  if (text.empty()) return 0;
  if (static_cast<unsigned char>(text[0]) < 0x80U) return text[0] == ' ' || text[0] == '\t' ? 1 : 0;
  for (const std::string_view blank : kWideBlanks) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

}  // namespace

std::string_view trim_front(std::string_view text) {
  while (const std::size_t size = blank_size(text)) text.remove_prefix(size);
  return text;
}

void Tokenizer::reset(std::string_view text) {
  at_ = last_close_ = text.begin();
  end_ = text.end();
  const std::size_t gap =
      text.size() < 4 ? SourceSpan::npos : text.find_last_of(" \t\r\n", text.size() - 4);
  last_gap_ = text.begin() + (gap == SourceSpan::npos ? 0 : gap);
  if (const std::size_t close = syntax_.block_comments ? text.rfind("*/") : 0;
      close != std::string_view::npos)
    last_close_ += close;
}

Tokenizer::Tokenizer(std::string_view text, const Syntax& syntax) : syntax_(syntax) {
  reset(text);
  const auto mark = [&](std::string_view letters, Kind kind) {
    for (const unsigned char letter : letters) kinds_[letter] = kind;
  };
  // 0x1a is the end-of-file mark of DOS.
  mark(" \t\f\v\x1a", Kind::kBlank);
  mark("\r\n", Kind::kLineEnd);
  mark("#/(\"", Kind::kContextual);
  for (const std::string_view blank : kWideBlanks) mark(blank.substr(0, 1), Kind::kContextual);
  mark(syntax.joiners, Kind::kJoiner);
  mark(syntax.punctuation, Kind::kPunctuation);
}

const char* Tokenizer::after_remark(const char* from) const {
  // The limits keep a line of many parentheses from taking quadratic time.
  constexpr std::ptrdiff_t kLongestRemark = 1000;
  constexpr int kDeepestRemark = 8;
  const char* const stop = from + std::min(end_ - from, kLongestRemark);
  const char* at = from;
  for (int open = 0; at != stop && kind_of(*at) != Kind::kLineEnd; ++at) {
    if (open == 0 && *at != '(') {
      if (*at == '#' || *at == '/') break;
      if (kind_of(*at) != Kind::kBlank) return from;
    }
    open += static_cast<int>(*at == '(') - static_cast<int>(*at == ')');
    if (open > kDeepestRemark) return from;
    if (open > 0 && (at + 1 == stop || kind_of(at[1]) == Kind::kLineEnd)) return from;
  }
  return at;
}

const char* Tokenizer::after_gap(const char* from) const {
  if (kind_of(*from) == Kind::kBlank) return from + 1;
  if (kind_of(*from) != Kind::kContextual) return from;
  const std::string_view rest(from, end_);
  if ((syntax_.hash_comments && rest[0] == '#') ||
      (syntax_.slash_comments && rest.starts_with("//"))) {
    return line_end(from);
  }
  if (syntax_.block_comments && rest.starts_with("/*")) {
    // A comment that is never closed remains a token, which no reader accepts.
    return last_close_ - from < 2 ? from : from + rest.find("*/", 2) + 2;
  }
  if (syntax_.remarks && rest[0] == '(') return after_remark(from);
  return from + blank_size(rest);
}

const char* Tokenizer::after_blanks(const char* from) const {
  return trim_front({from, end_}).data();
}

const char* Tokenizer::after_quote(const char* from) const {
  const char* const close = std::find_if(
      from + 1, end_, [&](char each) { return each == '"' || kind_of(each) == Kind::kLineEnd; });
  return close != end_ && *close == '"' ? close + 1 : close;
}

bool Tokenizer::is_hex_colour(const char* word, const char* at) const {
  constexpr std::string_view kKey = "colo";
  return *at == '#' && at != word &&
         (at[-1] == ':' || (at[-1] == '=' && at - word > std::ssize(kKey) &&
                            equal_ignoring_case({word, kKey.size()}, kKey))) &&
         end_ - at > 3 &&
         std::all_of(at + 1, at + 4, [](unsigned char digit) { return std::isxdigit(digit) != 0; });
}

const char* Tokenizer::after_word(const char* from) const {
  const char* at = from;
  const char* searched = from;
  while (true) {
    while (at != end_ && kind_of(*at) <= Kind::kJoiner) ++at;
    if (at == end_ || kind_of(*at) == Kind::kLineEnd || kind_of(*at) == Kind::kPunctuation) break;
    // This is a fast path for the usual end of a word: one space before another word.
    const bool plain_gap = *at == ' ' && at + 1 != end_ && kind_of(at[1]) == Kind::kWord;
    if (plain_gap && kind_of(at[-1]) == Kind::kWord) break;
    if (*at == '"' && std::find(std::exchange(searched, at), at, '=') != at) return after_quote(at);
    if (after_gap(at) == at || is_hex_colour(from, at)) {
      ++at;
      continue;
    }
    const char* beyond = after_blanks(at);
    if (beyond == at || beyond == end_) break;
    const bool joined =
        kind_of(*beyond) == Kind::kJoiner ||
        (kind_of(at[-1]) == Kind::kJoiner && (kind_of(*beyond) == Kind::kWord || *beyond == '"'));
    if (!joined) break;
    at = beyond;
  }
  return at;
}

SourceSpan Tokenizer::next_on_unfinished_line() {
  const char* start = at_;
  while (start != end_) {
    const char* beyond = after_gap(start);
    if (beyond == start) break;
    start = beyond;
  }
  if (start == end_ || kind_of(*start) == Kind::kLineEnd) return {at_, 0};

  if (kind_of(*start) == Kind::kPunctuation) {
    at_ = start + 1;
  } else if (*start == '"') {
    at_ = after_quote(start);
  } else {
    at_ = after_word(start);
  }
  return {start, at_};
}

SourceSpan Tokenizer::next_of_any_kind() {
  const char* const last_end = at_;
  while (at_ != end_) {
    const char* beyond = kind_of(*at_) == Kind::kLineEnd ? at_ + 1 : after_gap(at_);
    if (beyond == at_) return next_on_line();
    at_ = beyond;
  }
  return {last_end, 0};
}

SourceSpan Tokenizer::peek_on_line() {
  const char* const before = at_;
  const SourceSpan token = next_on_line();
  at_ = before;
  return token;
}

SourceSpan Tokenizer::peek() {
  const char* const before = at_;
  const SourceSpan token = next();
  at_ = before;
  return token;
}

bool Tokenizer::take_verbatim(std::string_view expected) {
  const std::string_view rest(at_, end_);
  if (rest.size() <= expected.size() || std::memcmp(at_, expected.data(), expected.size()) != 0)
    return false;
  const Kind next = kind_of(rest[expected.size()]);
  if (next != Kind::kBlank && next != Kind::kLineEnd) return false;
  at_ += expected.size();
  return true;
}

std::string_view Tokenizer::rest_of_line() const {
  std::string_view rest = trim_front({at_, line_end(at_)});
  rest = rest.substr(0, rest.find_last_not_of(" \t") + 1);
  const bool is_quoted = rest.size() > 1 && rest[0] == '"' && rest.find('"', 1) == rest.size() - 1;
  return is_quoted ? rest.substr(1, rest.size() - 2) : rest;
}

}  // namespace mpitrace
