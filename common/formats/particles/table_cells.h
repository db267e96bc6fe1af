#pragma once

#include <algorithm>
#include <array>

#include "common/formats/text/words.h"

// The cells of a table without a count. Its rows and the search for its columns both use these.
namespace mpitrace {

// Returns whether the text starts with what a spreadsheet writes for a value that it lacks.
inline bool starts_with_spreadsheet_error(std::string_view text) {
  constexpr std::array kErrors = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return std::ranges::any_of(kErrors, [&](const char* error) { return text.starts_with(error); });
}

// An empty word is a missing number, and so is what CIF, R or a spreadsheet writes for one.
inline bool is_missing_number(std::string_view word) {
  return word.empty() || word == "?" || word == "." || word == "NA" ||
         starts_with_spreadsheet_error(word);
}

// Returns whether a comment starts here, where a cell could.
inline bool starts_table_comment(std::string_view text) {
  return text.starts_with('/') || (text.starts_with('#') && !starts_with_spreadsheet_error(text));
}

// Cuts a line at a comma or a semicolon, as in CSV. The cells have no quotes or blanks around them,
// and end before any comment.
inline void split_cells(std::string_view line, char delimiter,
                        std::vector<std::string_view>& cells) {
  cells.clear();
  for (std::size_t first = 0, end = 0; end < line.size(); first = end + 1) {
    bool is_quoted = false;
    for (end = first; end < line.size() && (is_quoted || line[end] != delimiter); ++end) {
      is_quoted ^= line[end] == '"';
      if (!is_quoted && (end == first || line[end - 1] <= ' ') &&
          starts_table_comment(line.substr(end))) {
        line = line.substr(0, end);
        break;
      }
    }
    const std::string_view cell = trimmed(line.substr(first, end - first));
    const bool has_quotes = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
    cells.push_back(has_quotes ? trimmed(cell.substr(1, cell.size() - 2)) : cell);
  }
}

}  // namespace mpitrace
