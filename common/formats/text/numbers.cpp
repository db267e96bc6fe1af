#include "common/formats/text/numbers.h"

#include <algorithm>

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

int parse_integer(std::string_view text, int least, int most) {
  const std::optional<double> value = to_number(text);
  if (!value || *value != std::floor(*value) || *value < least || *value > most) {
    throw InputError(
        fmt::format("must be a whole number from {} to {}, not {}", least, most, in_quotes(text)));
  }
  return static_cast<int>(*value);
}

}  // namespace mpitrace
