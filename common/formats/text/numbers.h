#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace mpitrace {

inline constexpr std::array kPowersOfTen = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                            1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

// In place of a text's end, this promises that the number is followed by four more bytes, the first
// of which cannot be part of a number. That spares a comparison for each digit.
struct DistantEnd {
  const char* end;

  operator const char*() const { return end; }
  bool operator==(const char* /*at*/) const { return false; }
};

// Appends the digits at `at` to `number`, which may overflow, and returns their end.
template <class End>
[[gnu::always_inline]] inline const char* append_digits(const char* at, End end,
                                                        std::uint64_t& number) {
  for (; at != end; ++at) {
    const std::uint64_t digit = static_cast<unsigned char>(*at) - std::uint64_t{'0'};
    if (digit > 9) break;
    number = number * 10 + digit;
  }
  return at;
}

// Does the same for the next four bytes at once, if they are all digits.
[[gnu::always_inline]] inline const char* append_four_digits(const char* at,
                                                             std::uint64_t& number) {
  std::uint32_t digits = 0;
  std::memcpy(&digits, at, sizeof digits);
  digits ^= 0x30303030U;
  const bool has_other = ((digits | (digits + 0x76767676U)) & 0x80808080U) != 0;
  if (has_other || std::endian::native != std::endian::little) return at;
  const std::uint32_t pairs = (digits * 10 + (digits >> 8U)) & 0x00ff00ffU;
  number = number * 10000 + ((pairs * (1 + (100U << 16U))) >> 16U);
  return at + 4;
}

// Parses a finite decimal number at `first`. Returns its end, or null if there is none.
const char* parse_any_number(const char* first, const char* end, double& value);

// Does the same, but faster for a number of at most 15 digits and no exponent. This is Clinger's
// fast path: the digits and the power of ten are exact doubles, so one division rounds correctly.
template <class End>
[[gnu::always_inline]] inline const char* parse_number(const char* first, End end, double& value) {
  const std::uint64_t sign = first != end && *first == '-' ? 1 : 0;
  std::uint64_t significand = 0;
  const char* at = append_digits(first + sign, end, significand);
  const auto before_point = static_cast<std::size_t>(at - first) - sign;
  std::size_t after_point = 0;
  if (at != end && *at == '.') {
    const char* const fraction = at + 1;
    const bool has_four = std::is_same_v<End, DistantEnd> || end - fraction >= 4;
    at = has_four ? append_four_digits(fraction, significand) : fraction;
    at = append_digits(at, end, significand);
    after_point = at - fraction;
  }
  const bool has_exponent = at != end && (*at == 'e' || *at == 'E');
  if (before_point == 0 || before_point + after_point >= kPowersOfTen.size() || has_exponent) {
    // A separate variable lets `value` stay in a register.
    double parsed = 0;
    at = parse_any_number(first, end, parsed);
    value = parsed;
    return at;
  }
  auto size = static_cast<double>(static_cast<std::int64_t>(significand));
  if (after_point > 0) size /= kPowersOfTen[after_point];
  // A branch on the sign would be mispredicted half of the time.
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | sign << 63U);
  return at;
}

// Removes a finite decimal number from the front of `text`, if it starts with one.
inline std::optional<double> take_number(std::string_view& text) {
  double value = 0;
  const char* const end = parse_number(text.begin(), text.end(), value);
  if (end == nullptr) return std::nullopt;
  text = {end, text.end()};
  return value;
}

// Returns nothing unless all of `text` is one number.
inline std::optional<double> to_number(std::string_view text) {
  const std::optional<double> value = take_number(text);
  return text.empty() ? value : std::nullopt;
}

// Also accepts a decimal comma, which exporters write in some locales.
std::optional<double> to_number_in_any_locale(std::string_view text);

// Returns the number in a word, which may also be nan, inf, or written as in Fortran.
std::optional<double> number_in_word(std::string_view word);

// Throws InputError, with a message that is written to follow the value's name.
int parse_integer(std::string_view text, int least, int most);

}  // namespace mpitrace
