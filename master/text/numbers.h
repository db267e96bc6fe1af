#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace mpitrace {

// Removes a finite decimal number from the front of `text`, if it starts with one.
inline std::optional<double> take_number(std::string_view& text) {
  const char* first = text.begin();
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') ++first;
  double value = 0;
  const auto [end, error] = std::from_chars(first, text.end(), value);
  if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
  text = {end, text.end()};
  return value;
}

// All of `text` must be the number.
inline std::optional<double> to_number(std::string_view text) {
  const std::optional<double> value = take_number(text);
  return text.empty() ? value : std::nullopt;
}

// Throws InputError, with a message that follows the value's name.
int parse_whole(std::string_view text, int least, int most);

}  // namespace mpitrace
