#include "common/formats/particles/xyz_columns.h"

#include "common/formats/limits.h"
#include "common/formats/particles/table_cells.h"
#include "common/formats/text/numbers.h"

namespace mpitrace {
namespace {

constexpr std::string_view kTableSeparators = ",;\"";

bool is_axis(std::string_view name) { return name == "x" || name == "y" || name == "z"; }

// Returns whether a word is neither a number nor a missing one.
bool is_text(std::string_view word) { return !is_missing_number(word) && !number_in_word(word); }

// Returns nothing unless all are whole numbers up to 255. NumPy writes them as reals, and so can
// only be told from a normal by a value over 1.
std::optional<ColumnKind> kind_of_levels(std::span<const std::string_view> words) {
  bool are_integers = true;
  double greatest = 0;
  for (const std::string_view word : words) {
    const double level = number_in_word(word).value_or(-1);
    if (!(level >= 0 && level <= 255) || level != std::floor(level)) return std::nullopt;
    are_integers &= label_of(word) < kNamedLabelBit;
    greatest = std::max(greatest, level);
  }
  if (are_integers) return ColumnKind::kInteger;
  return greatest > 1 ? std::optional(ColumnKind::kReal) : std::nullopt;
}

// Returns the comma or semicolon that cuts the record into cells, or 0 if blanks do. Throws
// InputError for a comma between blanks, which might be part of a number.
char delimiter_of(std::string_view record, const FileCursor& cursor) {
  std::vector<std::string_view> cells;
  split_cells(record, ';', cells);
  if (cells.size() >= 3) return ';';
  const auto is_number_with_comma = [](std::string_view word) {
    return std::ranges::count(word, ',') == 1 && words_in(word, ",").size() == 2;
  };
  if (const auto words = words_in(record);
      words.size() >= 3 && std::ranges::any_of(words, is_number_with_comma) &&
      std::ranges::none_of(words_in(record, kTableSeparators), is_text))
    cursor.refuse(
        "its numbers seem to have decimal commas, or commas between thousands; write them with a "
        "point alone");
  split_cells(record, ',', cells);
  const auto has_several_numbers = [](std::string_view cell) {
    const std::vector<std::string_view> parts = words_in(cell);
    return parts.size() > 1 && std::ranges::none_of(parts, is_text);
  };
  return cells.size() >= 3 && std::ranges::none_of(cells, has_several_numbers) ? ',' : 0;
}

std::vector<std::string_view> cells_of(std::string_view record, char delimiter) {
  std::vector<std::string_view> cells;
  if (delimiter != 0) {
    split_cells(record, delimiter, cells);
    return cells;
  }
  cells = words_in(record, kTableSeparators);
  cells.erase(std::ranges::find_if(cells, starts_table_comment), cells.end());
  return cells;
}

// Returns the title's names in lower case, without their units.
std::vector<std::string> names_in_title(std::string_view title, char delimiter) {
  if (const std::size_t mark = title.find_first_not_of(" \t");
      mark != std::string_view::npos && (title[mark] == '#' || title[mark] == '/'))
    title = trimmed(title.substr(std::min(title.size(), title.find_first_not_of("#/", mark))));
  // A name may have blanks where something else separates the names. pandas gives its index none.
  if (delimiter == 0) delimiter = '\t';
  std::vector<std::string_view> cells;
  split_cells(title, delimiter, cells);
  if (cells.size() < 3) cells = words_in(title, kTableSeparators);
  std::vector<std::string> names;
  for (const std::string_view cell : cells) {
    const std::string name = lower_case(cell);
    const std::string_view bare =
        trimmed(std::string_view(name).substr(0, name.find_first_of("([/")));
    if (is_axis(bare)) {
      names.emplace_back(bare);
    } else if (name.empty() && (names.empty() || delimiter != '\t')) {
      names.push_back(names.empty() ? "index" : fmt::format("column{}", names.size() + 1));
    } else if (name.ends_with(':')) {
      // The words so far introduce the names, as in `columns: x y z`.
      names.clear();
    } else if (!bare.empty()) {
      names.push_back(name);
    }
  }
  return names;
}

// Returns the columns' names, or none if the title does not give them. Throws InputError if it
// names the axes, but leaves open whether the first column is one.
std::vector<std::string> names_of_columns(std::string_view title, char delimiter,
                                          const std::vector<std::string_view>& first,
                                          const FileCursor& cursor) {
  std::vector<std::string> names = names_in_title(title, delimiter);
  if (std::ranges::count_if(names, is_axis) != 3) return {};
  // A row may have empty cells at its end, or leave them out.
  const auto ends_empty = [&] {
    return std::ranges::all_of(std::span(first).subspan(names.size()), &std::string_view::empty);
  };
  if (names.size() <= first.size() ? ends_empty() : delimiter != 0) return names;
  // R leaves its row numbers out of the header.
  const bool may_be_index = names.size() < first.size() && label_of(first[0]) < kNamedLabelBit;
  if (first.size() > 3 && !is_text(first[0]) && (may_be_index || names[0] != "x")) {
    cursor.refuse(fmt::format("it has {} columns, but the line above names {}; give each one name",
                              first.size(), names.size()));
  }
  return {};
}

}  // namespace

bool names_the_axes(std::string_view line) {
  return std::ranges::any_of(std::string_view(",;\t"), [&](char delimiter) {
    return std::ranges::count_if(names_in_title(line, delimiter), is_axis) == 3;
  });
}

void add_species(Frame& frame, int word, bool is_element) {
  if (is_element)
    frame.fields.push_back({"element", ColumnKind::kLabel, word, Field::Reading::kElement});
  frame.fields.push_back({"type", ColumnKind::kLabel, word});
}

void add_colour_fields(Frame& frame, int first_word, ColumnKind kind) {
  for (const char* name : {"red", "green", "blue"})
    frame.fields.push_back({name, kind, first_word++});
}

void guess_xyz_columns(const std::vector<std::string_view>& words, bool may_start_with_number,
                       bool numbers_are_types, const std::vector<std::string>& names,
                       Frame& frame) {
  frame.words = words.size();
  const auto is_whole = [](std::string_view word) { return label_of(word) < kNamedLabelBit; };
  const bool has_number = may_start_with_number && words.size() > 3 && is_whole(words[0]);
  const bool has_symbol =
      !words.empty() && is_text(words[0]) && (names.empty() || !is_axis(names[0]));
  int next = has_number || has_symbol ? 1 : 0;
  if (next == 1) add_species(frame, 0, !has_number || !numbers_are_types);
  frame.position_words = {next, next + 1, next + 2};
  frame.words = std::max<std::uint32_t>(frame.words, next += 3);

  // Scanners write red, green and blue after an intensity, or after the position.
  for (const int first : {next + 1, next}) {
    const int after = std::ssize(words) - first - 3;
    // A normal may follow them, and so may an intensity that has not come before.
    const bool fits = after == 0 || after == 3 || (after == 1 && first == next);
    if (!names.empty() || next != 3 || !fits) continue;
    if (const std::optional<ColumnKind> kind = kind_of_levels(std::span(words).subspan(first, 3))) {
      add_colour_fields(frame, first, *kind);
      break;
    }
  }
  const bool has_rgb = std::ranges::count(names, "r") > 0 && std::ranges::count(names, "g") > 0;
  for (int word = names.empty() ? next : 0; word < std::ssize(words); ++word) {
    std::string name = names.empty() ? fmt::format("column{}", word + 1) : names[word];
    if (is_axis(name)) frame.position_words[name[0] - 'x'] = word;
    for (const char* channel : {"red", "green", "blue"}) {
      if (has_rgb && name.size() == 1 && name[0] == channel[0]) name = channel;
    }
    const bool is_number = name != "type" && !is_text(words[word]);
    frame.fields.push_back({name, is_number ? ColumnKind::kReal : ColumnKind::kLabel, word});
  }
}

bool is_bare_record(std::string_view line) {
  const std::vector<std::string_view> words = words_in(line, kTableSeparators);
  return words.size() >= 3 && !starts_table_comment(words[0]) && number_in_word(words[1]) &&
         number_in_word(words[2]);
}

void scan_bare_columns(FileCursor& cursor, std::string title, Frame& frame) {
  // The lines above the first record are comments, and one of them may name the columns.
  constexpr int kMaxTitleLines = 100;
  const std::uint64_t first_line = cursor.line();
  const auto is_record = [&](std::string_view line) {
    const std::vector<std::string_view> words = cells_of(line, 0);
    return is_bare_record(line) ||
           (!title.empty() && std::ranges::count_if(words, std::not_fn(is_text)) >= 3);
  };
  while (!is_record(cursor.peek_line().value_or(""))) {
    if (!cursor.peek_line() || cursor.line() > first_line + kMaxTitleLines)
      refuse_at_line(first_line, "expected the number of particles, or a point's x, y and z");
    const std::string_view line = cursor.take_line();
    if (names_the_axes(line)) title = line;
  }
  const std::string_view first = cursor.peek_line().value_or("");
  frame.delimiter = delimiter_of(first, cursor);
  std::vector<std::string_view> words = cells_of(first, frame.delimiter);
  const std::vector<std::string> names = names_of_columns(title, frame.delimiter, words, cursor);
  if (!names.empty()) words.resize(names.size());
  while (names.empty() && words.size() > 3 && words.back().empty()) words.pop_back();
  check_column_count(words.size(), cursor.line());
  guess_xyz_columns(words, false, false, names, frame);
  frame.origin = origin_near(position_in_words(words, frame));
  frame.layout = Records::kBareColumns;
  // Between blanks, an empty cell or a decimal comma would move the later columns unnoticed.
  frame.words_vary = frame.delimiter != 0;
  frame.may_lack_positions = true;
  cursor.begin_body(frame);
  frame.records = cursor.skip_lines(kMaxParticles);
  if (cursor.peek_line() && !cursor.take_line().empty()) ++frame.records;
  cursor.end_body(frame);
  if (cursor.was_cut_short()) throw CutShort("its gzip data is cut short");
  cursor.check_count(frame.records);
}

}  // namespace mpitrace
