#include "common/formats/text/numbers.h"

#include <algorithm>
#include <cmath>

#include "common/formats/text/words.h"

namespace mpitrace {

const char* parse_any_number(const char* first, const char* end, double& value) {
  // from_chars does not accept a plus sign.
  if (end - first > 1 && first[0] == '+' && first[1] != '-') ++first;
  const auto [after, error] = std::from_chars(first, end, value);
  return error == std::errc() && std::isfinite(value) ? after : nullptr;
}

std::optional<double> to_number_in_any_locale(std::string_view text) {
  if (const std::optional<double> number = to_number(text)) return number;
  std::string with_point(text);
  std::ranges::replace(with_point, ',', '.');
  return to_number(with_point);
}

std::optional<double> number_in_word(std::string_view word) {
  if (const std::optional<double> number = to_number(word)) return number;
  std::string plain = lower_case(word);
  std::ranges::replace(plain, 'd', 'e');
  if (const std::optional<double> number = to_number_in_any_locale(plain)) return number;
  double special = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), special);
  if (plain.empty() || end != plain.data() + plain.size()) return std::nullopt;
  if (error == std::errc()) return special;
  return plain.find("e-") != std::string::npos ? 0 : HUGE_VAL;
}

int parse_integer(std::string_view text, int least, int most) {
  const std::optional<double> value = to_number(text);
  if (!value || *value != std::floor(*value) || *value < least || *value > most) {
    throw InputError(
        fmt::format("must be a whole number from {} to {}, not {}", least, most, in_quotes(text)));
  }
  return static_cast<int>(*value);
}

}  // namespace mpitrace
