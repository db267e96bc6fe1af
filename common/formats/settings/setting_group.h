#pragma once

#include <fmt/format.h>

#include <boost/algorithm/string/split.hpp>
#include <limits>

#include "common/base/error.h"
#include "common/formats/limits.h"
#include "common/formats/settings/settings.h"
#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"

namespace mpitrace {

inline constexpr int kAnyCount = std::numeric_limits<int>::max();

// An accessor for a field of Settings, given the chain of member pointers that leads to it.
template <auto... kPath>
inline constexpr auto kField = [](auto& settings) -> auto& {
  return (settings.*....*kPath);
};
template <auto... kPath>
inline constexpr auto kParam = kField<&Settings::params, kPath...>;

// Splits the text, and removes blanks. Throws InputError unless there are `count` parts; a count of
// 0 accepts any number.
inline std::vector<std::string> parts_of(std::string_view text, std::string_view separators,
                                         std::size_t count, std::string_view form) {
  std::vector<std::string> parts;
  boost::split(parts, text,
               [&](char letter) { return separators.find(letter) != std::string_view::npos; });
  for (std::string& part : parts)
    std::erase_if(part, [](char letter) { return letter == ' ' || letter == '\t'; });
  if (count > 0 && parts.size() != count)
    throw InputError(fmt::format("must be {}, not {}", form, in_quotes(text)));
  return parts;
}

// Parses `count` numbers between commas, whose magnitudes are at most `most`. Throws InputError.
inline std::vector<double> numbers_of(std::string_view text, std::size_t count,
                                      std::string_view form, double most) {
  std::vector<double> numbers;
  for (const std::string& part : parts_of(text, ",", count, form)) {
    const std::optional<double> number = to_number(part);
    if (!number) throw InputError(fmt::format("must be {}, not {}", form, in_quotes(text)));
    if (std::abs(*number) > most) {
      throw InputError(fmt::format("must be {}, not {}, which is beyond the limit of {:g}", form,
                                   in_quotes(text), most));
    }
    numbers.push_back(*number);
  }
  return numbers;
}

// Makes the settings that --help lists under one heading.
struct SettingGroup {
  std::string_view heading;
  // See Setting::sole_format.
  std::string_view sole_format{};

  template <class Field>
  Setting choice(std::string_view name, Field field, std::string_view help) const {
    using Enum = std::remove_reference_t<std::invoke_result_t<Field, Settings&>>;
    return {name,
            heading,
            joined(kNames<Enum>, "|"),
            help,
            [=](Settings& settings, std::string_view text) {
              field(settings) =
                  parse_choice<Enum>(equal_ignoring_case(text, "center") ? "centre" : text);
            },
            [=](const Settings& settings) { return std::string(name_of(field(settings))); },
            sole_format};
  }

  template <class Field>
  Setting count(std::string_view name, Field field, int least, int most,
                std::string_view help) const {
    return {name,
            heading,
            "N",
            help,
            [=](Settings& settings, std::string_view text) {
              field(settings) = parse_integer(text, least, most);
            },
            [=](const Settings& settings) { return std::to_string(field(settings)); },
            sole_format};
  }

  template <class Field>
  Setting amount(std::string_view name, Field field, std::string_view help) const {
    return {
        name,
        heading,
        "X",
        help,
        [=](Settings& settings, std::string_view text) { field(settings) = parse_amount(text); },
        [=](const Settings& settings) { return fmt::format("{}", field(settings)); },
        sole_format};
  }

  static float parse_amount(std::string_view text) {
    const double value = to_number(text).value_or(-1);
    if (value < 0 || value > kMaxMagnitude) {
      throw InputError(
          fmt::format("must be a number from 0 to {:g}, not {}", kMaxMagnitude, in_quotes(text)));
    }
    return static_cast<float>(value);
  }
};

}  // namespace mpitrace
