#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

namespace mpitrace {

// Removes a number of at most 15 digits and no exponent from the front of `text`, or else returns
// nothing. This is Clinger's fast path: the digits and the power of ten are exact doubles, so one
// division rounds as from_chars would, in a third of its time.
inline std::optional<double> take_short_decimal(std::string_view& text) {
  constexpr std::array kPowersOfTen = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool negative = text.starts_with('-');
  const char* at = text.begin() + (negative ? 1 : 0);
  std::uint64_t significand = 0;
  const auto take_digits = [&] {
    const char* const first = at;
    for (; at != text.end() && *at >= '0' && *at <= '9'; ++at)
      significand = significand * 10 + (*at - '0');
    return static_cast<std::size_t>(at - first);
  };
  const std::size_t before_point = take_digits();
  const std::size_t after_point = at != text.end() && *at == '.' ? (++at, take_digits()) : 0;
  const bool has_exponent = at != text.end() && (*at == 'e' || *at == 'E');
  if (before_point == 0 || before_point + after_point >= kPowersOfTen.size() || has_exponent)
    return std::nullopt;
  text = {at, text.end()};
  return static_cast<double>(static_cast<std::int64_t>(significand)) /
         (negative ? -kPowersOfTen[after_point] : kPowersOfTen[after_point]);
}

// Removes a finite decimal number from the front of `text`, if it starts with one.
inline std::optional<double> take_number(std::string_view& text) {
  if (const std::optional<double> value = take_short_decimal(text)) return *value;
  const char* first = text.begin();
  // from_chars does not accept a plus sign.
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') ++first;
  double value = 0;
  const auto [end, error] = std::from_chars(first, text.end(), value);
  if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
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

// Throws InputError, with a message that is written to follow the value's name.
int parse_integer(std::string_view text, int least, int most);

}  // namespace mpitrace
