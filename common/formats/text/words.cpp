#include "common/formats/text/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>
#include <numeric>

namespace mpitrace {
namespace {

constexpr std::size_t kLongestWord = 40;

// Returns the Levenshtein distance, ignoring case, by the Wagner-Fischer algorithm with one row.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced =
          diagonal + (lower_letter(letter) == lower_letter(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower_letter);
  return result;
}

std::u32string printable_characters(std::string_view text) {
  std::u32string characters;
  for (const char* next = text.begin(); next != text.end();) {
    const char* start = next;
    const char32_t code = boost::locale::utf::utf_traits<char>::decode(next, text.end());
    if (!boost::locale::utf::is_valid_codepoint(code)) next = start + 1;
    const bool control = code < U' ' || (code >= U'\x7f' && code < U'\xa0');
    const bool shown = boost::locale::utf::is_valid_codepoint(code) && !control;
    characters += code == U'\t' ? U' ' : shown ? code : U'?';
  }
  return characters;
}

std::string to_utf8(std::u32string_view characters) {
  return boost::locale::conv::utf_to_utf<char>(characters.begin(), characters.end());
}

std::string printable(std::string_view text) { return to_utf8(printable_characters(text)); }

std::string in_quotes(std::string_view text) {
  const std::u32string characters = printable_characters(text.substr(0, 4 * (kLongestWord + 1)));
  return fmt::format("'{}{}'", to_utf8(characters.substr(0, kLongestWord)),
                     characters.size() > kLongestWord ? "..." : "");
}

std::vector<std::string_view> words_in(std::string_view line, std::string_view separators) {
  constexpr std::string_view kBlanks = " \t\r\n\x1a";
  const std::string gaps = std::string(kBlanks).append(separators);
  std::vector<std::string_view> words;
  for (std::size_t end = 0, first = 0;
       (first = line.find_first_not_of(gaps, end)) != std::string_view::npos;) {
    end = line.find_first_of(gaps, first);
    words.push_back(line.substr(first, end - first));
  }
  return words;
}

std::string quoted_for_shell(std::string_view text) {
  std::string word = printable(text);
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+.,:/").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return '\'' + boost::replace_all_copy(word, "'", R"('\'')") + '\'';
}

std::string describe_bytes(std::uint64_t bytes) {
  const int unit = std::clamp<int>((std::bit_width(bytes) - 1) / 10, 1, 5);
  return fmt::format("{:.1f} {}iB", std::ldexp(bytes, -10 * unit), " KMGTP"[unit]);
}

std::string_view nearest_name(std::string_view word, const std::vector<std::string_view>& names) {
  word = word.substr(0, kLongestWord);
  // People lengthen names more often than they mistype them, so `sphere` must find `sp`.
  const auto distance = [&](std::string_view name) {
    const bool starts_word =
        name.size() > 1 && equal_ignoring_case(word.substr(0, name.size()), name);
    const std::size_t edits = edit_distance(word, name);
    const bool other_initial = !equal_ignoring_case(word.substr(0, 1), name.substr(0, 1));
    return std::tuple(starts_word ? std::min<std::size_t>(edits, 1) : edits, edits, other_initial);
  };
  return std::ranges::min(names, {}, distance);
}

std::string joined(std::span<const char* const> names, std::string_view separator) {
  return fmt::format("{}", fmt::join(names, separator));
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace mpitrace
