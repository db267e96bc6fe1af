#pragma once

#include <cstdint>
#include <string_view>

// These checks refuse a file that is not a scene's text. They throw InputError with the bare cause.
namespace mpitrace {

void refuse_binary(std::string_view text);
// This is for a file that may be binary, and so goes by the byte order mark.
void refuse_utf16(std::string_view head);

// Refuses a text that is too long, or that has too long a word.
class LengthCheck {
 public:
  // The scene's other files have `earlier_bytes` of text, and this one will have about `size_hint`.
  LengthCheck(std::uintmax_t earlier_bytes, std::uintmax_t size_hint);

  // Checks the text's next part.
  void add(std::string_view text);

 private:
  std::uintmax_t bytes_;
  // This is the length of the word in which the text so far ends.
  std::size_t word_bytes_ = 0;
};

}  // namespace mpitrace
