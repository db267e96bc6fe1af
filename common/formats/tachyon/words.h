#pragma once

#include <string_view>

#include "common/formats/fields.h"
#include "common/formats/text/words.h"
#include "common/formats/tokenizer.h"
#include "common/math/rgb.h"

namespace mpitrace {

// A cursor over the words of one .dat file, regardless of lines. Each getter throws SyntaxError. A
// keyword that stands in place of a number or another keyword is left to be read again.
class TachyonWords {
 public:
  explicit TachyonWords(std::string_view text) : tokens_(text, {.slash_comments = false}) {}

  Tokenizer& tokens() { return tokens_; }

  // Consumes the next word if it is `keyword`, and returns whether it was.
  bool accept(std::string_view keyword) {
    const SourceSpan before = tokens_.here();
    if (equal_ignoring_case(tokens_.next(), keyword)) return true;
    tokens_.return_to(before);
    return false;
  }

  void expect(std::string_view keyword) {
    if (!accept(keyword)) throw_expected(tokens_.peek(), "the next word", keyword);
  }

  double number(std::string_view what) { return number_field(numeric_word(), what); }
  float float_number(std::string_view what) { return static_cast<float>(number(what)); }
  int integer(std::string_view what, int least, int most) {
    return integer_field(numeric_word(), what, least, most);
  }
  Vec3 vector(std::string_view what) { return {number(what), number(what), number(what)}; }

  // An exporter that normalises a zero vector prints nan, which is read as 0.
  Vec3 normal(std::string_view what) {
    const auto part = [&] {
      const SourceSpan word = tokens_.next();
      if (equal_ignoring_case(word.substr(word.starts_with('-') ? 1 : 0, 3), "nan")) return 0.0;
      tokens_.return_to(word);
      return number(what);
    };
    return {part(), part(), part()};
  }

  // These read the keyword, and then its value.
  Vec3 normal_after(std::string_view keyword) { return expect(keyword), normal(keyword); }
  double number_after(std::string_view keyword) { return expect(keyword), number(keyword); }
  float float_after(std::string_view keyword) { return expect(keyword), float_number(keyword); }
  Vec3 vector_after(std::string_view keyword) { return expect(keyword), vector(keyword); }
  Rgb colour_after(std::string_view keyword) { return to_rgb(vector_after(keyword)); }
  // Returns a unit vector.
  Vec3 direction_after(std::string_view keyword) {
    const SourceSpan place = tokens_.peek();
    const Vec3 direction = vector_after(keyword);
    if (direction == Vec3{}) throw SyntaxError(place, fmt::format("{} must not be 0 0 0", keyword));
    return unit(direction);
  }

 private:
  SourceSpan numeric_word() {
    const SourceSpan word = tokens_.next();
    if (!looks_numeric(word)) tokens_.return_to(word);
    return word;
  }

  Tokenizer tokens_;
};

}  // namespace mpitrace
