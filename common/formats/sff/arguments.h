#pragma once

#include <string_view>
#include <vector>

#include "common/formats/fields.h"
#include "common/formats/tokenizer.h"
#include "common/math/rgb.h"

namespace mpitrace {

// A cursor over the numbers after an SFF keyword. Each getter throws SyntaxError.
class SffArguments {
 public:
  // Consumes the numbers after the keyword, up to the next word or the line's end. It continues on
  // further lines while a parenthesis is open, after a comma, or if no number has come yet.
  SffArguments(Tokenizer& tokens, SourceSpan keyword);

  SourceSpan keyword() const { return keyword_; }

  // peek() and take() return an empty span when no numbers are left.
  SourceSpan peek() const { return next_ < fields_.size() ? fields_[next_].text : end_; }
  SourceSpan take();

  double number(std::string_view what) { return number_field(take(), what); }
  float non_negative(std::string_view what) {
    return static_cast<float>(non_negative_field(take(), what));
  }
  Vec3 vector(std::string_view what);
  Vec3 direction(std::string_view what);
  Rgb colour(std::string_view what);

  // Throws if the next number starts a group in parentheses that does not have `size` numbers.
  void expect_group(std::size_t size, std::string_view what) const;

  // Throws if any numbers are left.
  void finish() const;

 private:
  struct Field {
    SourceSpan text;
    // This is the size of the innermost parenthesised group that the field starts, or else 0.
    std::size_t group_size = 0;
  };

  SourceSpan keyword_;
  std::vector<Field> fields_;
  std::size_t next_ = 0;
  SourceSpan end_;
};

}  // namespace mpitrace
