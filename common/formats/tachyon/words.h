#pragma once

#include <string_view>

#include "common/formats/fields.h"
#include "common/formats/limits.h"
#include "common/formats/text/words.h"
#include "common/formats/text_stream.h"
#include "common/formats/tokenizer.h"
#include "common/math/rgb.h"

namespace mpitrace {

// A cursor over the words of one .dat file, regardless of lines. Each getter throws SyntaxError. A
// keyword that stands in place of a number or another keyword is left to be read again.
class TachyonWords {
 public:
  static constexpr Syntax kSyntax{.slash_comments = false};

  explicit TachyonWords(std::string_view text) { tokens_.reset(text); }
  explicit TachyonWords(TextStream& stream);

  // These do as the Tokenizer's do, but over all the file's pieces.
  SourceSpan next() {
    const SourceSpan word = tokens_.next();
    return word.empty() && stream_ != nullptr ? next_in_later_piece(word) : word;
  }
  SourceSpan peek() {
    const SourceSpan before = here();
    const SourceSpan word = next();
    return_to(before);
    return word;
  }
  SourceSpan here() const { return tokens_.here(); }
  void return_to(SourceSpan word);

  Tokenizer& current_piece() { return tokens_; }
  bool is_in_current_piece(SourceSpan place) const;

  // Frees the text before the last word, which starts a statement.
  void start_statement() {
    if (current_ > 0) drop_pieces_from(0);
  }
  // Frees the text between the statement's keyword and the last word.
  void forget_within_statement() {
    if (current_ > 1) drop_pieces_from(1);
  }
  // Returns whether the next word lies in a piece that has not been looked at. Only then may
  // parse_in_parallel() be called, which is as in TextStream.
  bool is_at_cut() { return current_ + 1 == texts_.size() && tokens_.is_at_end(); }
  void parse_in_parallel(const TextStream::Parse& parse);

  // Consumes the next word if it is `keyword`, and returns whether it was.
  [[gnu::always_inline]] bool accept(std::string_view keyword) {
    const std::optional<bool> is_taken = tokens_.take_keyword(keyword);
    return is_taken ? *is_taken : accept_any_word(keyword);
  }

  [[gnu::always_inline]] void expect(std::string_view keyword) {
    if (!accept(keyword)) throw_expected(peek(), "the next word", keyword);
  }

  double number(std::string_view what) {
    double value = 0;
    if (tokens_.take_number(value, -kMaxMagnitude, kMaxMagnitude)) return value;
    return number_field(numeric_word(), what);
  }
  float float_number(std::string_view what) { return static_cast<float>(number(what)); }
  int integer(std::string_view what, int least, int most) {
    return integer_field(numeric_word(), what, least, most);
  }
  Vec3 vector(std::string_view what) { return {number(what), number(what), number(what)}; }

  // An exporter that normalises a zero vector prints nan, which is read as 0.
  double part_of_normal(std::string_view what);
  Vec3 normal(std::string_view what) {
    return {part_of_normal(what), part_of_normal(what), part_of_normal(what)};
  }

  // These read the keyword, and then its value.
  [[gnu::always_inline]] Vec3 normal_after(std::string_view keyword) {
    return expect(keyword), normal(keyword);
  }
  [[gnu::always_inline]] double number_after(std::string_view keyword) {
    return expect(keyword), number(keyword);
  }
  float float_after(std::string_view keyword) { return expect(keyword), float_number(keyword); }
  [[gnu::always_inline]] Vec3 vector_after(std::string_view keyword) {
    return expect(keyword), vector(keyword);
  }
  Rgb colour_after(std::string_view keyword) { return to_rgb(vector_after(keyword)); }
  // Returns a unit vector.
  Vec3 direction_after(std::string_view keyword) {
    const SourceSpan place = peek();
    const Vec3 direction = vector_after(keyword);
    if (direction == Vec3{}) throw SyntaxError(place, fmt::format("{} must not be 0 0 0", keyword));
    return unit(direction);
  }

 private:
  bool accept_any_word(std::string_view keyword);
  SourceSpan numeric_word();
  // Returns `end` if there is no further word.
  SourceSpan next_in_later_piece(SourceSpan end);
  // Frees the pieces from `first` up to the current one.
  void drop_pieces_from(std::size_t first);

  Tokenizer tokens_{{}, kSyntax};
  TextStream* stream_ = nullptr;
  // These are the stream's pieces that a place may still point into. `tokens_` is in the current.
  std::vector<TextStream::Text> texts_;
  std::size_t current_ = 0;
};

}  // namespace mpitrace
