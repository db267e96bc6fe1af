#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "common/formats/assets/line_error.h"
#include "common/formats/assets/ply_header.h"
#include "common/formats/text/words.h"
#include "common/formats/tokenizer.h"

// These two classes give the numbers in some records of a PLY file. They throw InputError.
namespace mpitrace {

// A record is a line with a word on it.
class PlyText {
 public:
  explicit PlyText(std::string_view text) : tokens_(text, {.slash_comments = false}) {}

  // Moves to the next record, and returns its first word, which is empty if there is none.
  std::string_view begin_record() {
    const std::string_view word = tokens_.next();
    tokens_.return_to(word);
    return word;
  }

  void skip_record() { tokens_.skip_line(); }

  void end_record(const PlyElement& element) {
    if (!tokens_.next_on_line().empty())
      refuse(fmt::format("more numbers than the header gives {}", in_quotes(element.name)));
  }

  double take(PlyType /*type*/) {
    std::array<double, 1> number{};
    return tokens_.take_numbers_on_line(number, -HUGE_VAL, HUGE_VAL) ? number[0] : take_word();
  }

  std::uint64_t take_count(PlyType type) {
    const double count = take(type);
    return ply_count(count, tokens_.here());
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw LineError(tokens_.here(), cause);
  }

  double take_word() {
    const std::string_view word = tokens_.next_on_line();
    if (const std::optional<double> number = to_number_in_any_locale(word)) return *number;
    if (word.empty()) refuse(kPlyCutOff);
    // 3D scanners write nan or inf for points that they missed.
    const std::string lower = lower_case(word);
    if (lower.find("nan") == std::string::npos && !lower.ends_with("inf"))
      refuse(in_quotes(word) + " is no number");
    return std::numeric_limits<double>::quiet_NaN();
  }

  Tokenizer tokens_;
};

// The caller must know that the bytes are there.
class PlyBinary {
 public:
  PlyBinary(const char* bytes, PlyHeader::Format format)
      : at_(bytes),
        is_swapped_((format == PlyHeader::Format::kBigEndian) !=
                    (std::endian::native == std::endian::big)) {}

  void begin_record() {}
  void end_record(const PlyElement& /*element*/) {}

  double take(PlyType type) {
    switch (type) {
      case PlyType::kChar:
        return take<std::int8_t>();
      case PlyType::kUchar:
        return take<std::uint8_t>();
      case PlyType::kShort:
        return take<std::int16_t>();
      case PlyType::kUshort:
        return take<std::uint16_t>();
      case PlyType::kInt:
        return take<std::int32_t>();
      case PlyType::kUint:
        return take<std::uint32_t>();
      case PlyType::kFloat:
        return take<float>();
      default:
        return take<double>();
    }
  }

  std::uint64_t take_count(PlyType type) { return ply_count(take(type), {}); }

 private:
  template <class Number>
  Number take() {
    std::array<char, sizeof(Number)> bytes{};
    std::memcpy(bytes.data(), at_, bytes.size());
    at_ += bytes.size();
    if (is_swapped_) std::ranges::reverse(bytes);
    return std::bit_cast<Number>(bytes);
  }

  const char* at_;
  bool is_swapped_;
};

}  // namespace mpitrace
