#include "common/formats/fields.h"

#include <array>
#include <limits>

#include "common/formats/limits.h"
#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"
#include "common/formats/tokenizer.h"

namespace mpitrace {
namespace {

double within_limit(double value, SourceSpan token, std::string_view what) {
  if (std::abs(value) > kMaxMagnitude)
    throw LimitError(token, what, fmt::format("{:g}", kMaxMagnitude));
  return value;
}

std::string_view hint_for(SourceSpan token, std::string_view form) {
  const auto has = [&](std::string_view part) { return token.find(part) != SourceSpan::npos; };
  // Word processors turn a typed - into one of these, the minus sign or the en dash.
  if (has("\u2212") || has("\u2013")) return "; type a minus sign as -";
  if (form == "a number" && std::ranges::count(token, ',') == 1)
    return "; type decimals with a point";
  return "";
}

}  // namespace

void throw_expected(SourceSpan token, std::string_view what, std::string_view form) {
  if (token.empty())
    throw SyntaxError(token, fmt::format("{} is missing; expected {}", what, form));
  throw SyntaxError(token, fmt::format("{} must be {}, not {}{}", what, form, in_quotes(token),
                                       hint_for(token, form)));
}

double number_field(SourceSpan token, std::string_view what) {
  const std::optional<double> value = to_number(token);
  if (!value) throw_expected(token, what, "a number");
  return within_limit(*value, token, what);
}

double non_negative_field(SourceSpan token, std::string_view what) {
  const double value = number_field(token, what);
  if (value < 0) throw SyntaxError(token, fmt::format("{} must not be negative", what));
  return value;
}

int integer_field(SourceSpan token, std::string_view what, int least) {
  const std::optional<double> value = to_number(token);
  if (!value || *value < least || *value != std::floor(*value)) {
    throw_expected(token, what, fmt::format("a whole number from {}", least));
  }
  return static_cast<int>(std::min<double>(*value, std::numeric_limits<int>::max()));
}

int integer_field(SourceSpan token, std::string_view what, int least, int most) {
  const int value = integer_field(token, what, least);
  if (value > most) throw LimitError(token, what, most);
  return value;
}

Vec3 triple_field(SourceSpan token, std::string_view what) {
  constexpr std::string_view kForm = "three numbers joined by commas";
  std::array<double, 3> values{};
  std::string_view rest = token;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i > 0) {
      if (!rest.starts_with(',')) rest = trim_front(rest);
      if (!rest.starts_with(',')) throw_expected(token, what, kForm);
      rest = trim_front(rest.substr(1));
    }
    const std::optional<double> value = take_number(rest);
    if (!value) throw_expected(token, what, kForm);
    values[i] = within_limit(*value, token, what);
  }
  if (!rest.empty()) throw_expected(token, what, kForm);
  return {values[0], values[1], values[2]};
}

bool looks_numeric(SourceSpan token) {
  if (token.empty()) return false;
  const char first = token[0];
  return (first >= '0' && first <= '9') || first == '-' || first == '+' || first == '.';
}

double angle_field(SourceSpan field, std::string_view what) {
  const double degrees = number_field(field, what);
  if (degrees < 0 || degrees > 180) throw_expected(field, what, "within 0..180");
  return degrees;
}

}  // namespace mpitrace
