#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/base/names.h"

namespace mpitrace {

constexpr char lower_letter(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::string lower_case(std::string_view text);

inline bool equal_ignoring_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] != b[i] && lower_letter(a[i]) != lower_letter(b[i])) return false;
  }
  return true;
}

// Returns the text without the blanks at its ends.
inline std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char letter) { return static_cast<unsigned char>(letter) <= ' '; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Returns the words between blanks, and between any of `separators`.
std::vector<std::string_view> words_in(std::string_view line, std::string_view separators = {});

// Decodes UTF-8 for a message, character for character, with substitutes for control characters and
// invalid bytes.
std::u32string printable_characters(std::string_view text);
std::string to_utf8(std::u32string_view characters);
std::string printable(std::string_view text);

// Returns the text made printable, cut to a readable length, and in quotes.
std::string in_quotes(std::string_view text);

// Returns the text made printable, as one word of a shell's command.
std::string quoted_for_shell(std::string_view text);

// Returns a size such as "1.5 GiB".
std::string describe_bytes(std::uint64_t bytes);

// Returns the name that is the fewest edits from `word`; a name that starts `word` counts as one
// edit at most. `names` must not be empty.
std::string_view nearest_name(std::string_view word, const std::vector<std::string_view>& names);

std::string joined(std::span<const char* const> names, std::string_view separator);

// Returns a phrase such as "1 rank" or "2 ranks".
std::string counted(std::uint64_t count, std::string_view noun);

// Returns the enumerators' names, separated by commas.
template <class Enums>
std::string listed(const Enums& values) {
  std::vector<const char*> names(values.size());
  std::ranges::transform(values, names.begin(), [](auto value) { return name_of(value).data(); });
  return joined(names, ",");
}

// Returns the table's entry whose `keyword` is `word`, ignoring case, or else null.
template <class Table>
const typename Table::value_type* find_keyword(const Table& table, std::string_view word) {
  for (const auto& entry : table) {
    if (equal_ignoring_case(entry.keyword, word)) return &entry;
  }
  return nullptr;
}

template <class... Tables>
std::vector<std::string_view> keywords_of(const Tables&... tables) {
  std::vector<std::string_view> keywords;
  (std::ranges::transform(tables, std::back_inserter(keywords), &Tables::value_type::keyword), ...);
  return keywords;
}

template <class Enum>
std::optional<Enum> find_named(std::string_view word) {
  const auto found = std::ranges::find_if(
      kNames<Enum>, [&](const char* name) { return equal_ignoring_case(name, word); });
  if (found == kNames<Enum>.end()) return std::nullopt;
  return static_cast<Enum>(found - kNames<Enum>.begin());
}

template <class Enum>
Enum parse_choice(std::string_view word) {
  if (const std::optional<Enum> value = find_named<Enum>(word)) return *value;
  throw InputError(
      fmt::format("must be one of {}, not {}", joined(kNames<Enum>, ", "), in_quotes(word)));
}

}  // namespace mpitrace
