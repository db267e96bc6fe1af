#pragma once

#include <string_view>
#include <vector>

#include "common/formats/fields.h"
#include "common/formats/tokenizer.h"
#include "common/math/rgb.h"

namespace mpitrace {

// The numbers after an SFF keyword, in turn. Each getter throws SyntaxError.
class SffArguments {
 public:
  // Takes the rest of the keyword's line, up to any word after its last number, and further lines
  // while a parenthesis is open or nothing has come yet.
  SffArguments(Tokenizer& tokens, SourceSpan keyword);

  SourceSpan keyword() const { return keyword_; }

  // Empty when there are no more.
  SourceSpan peek() const { return next_ < fields_.size() ? fields_[next_].text : end_; }
  SourceSpan take();

  double number(std::string_view what) { return number_field(take(), what); }
  float non_negative(std::string_view what) {
    return static_cast<float>(non_negative_field(take(), what));
  }
  Vec3 vector(std::string_view what);
  Vec3 direction(std::string_view what);
  Rgb colour(std::string_view what);

  // Throws if the next number stands first in parentheses that hold another count of them.
  void expect_group(std::size_t size, std::string_view what) const;

  // Throws if any are left.
  void finish() const;

 private:
  struct Field {
    SourceSpan text;
    // If it is the first in a pair of parentheses that holds no other pair: how many that holds.
    std::size_t group_size = 0;
  };

  SourceSpan keyword_;
  std::vector<Field> fields_;
  std::size_t next_ = 0;
  SourceSpan end_;
};

}  // namespace mpitrace
