// XYZ files: plain, extended as libAtoms and ASE write them, or bare columns without a count.

#include "common/formats/limits.h"
#include "common/formats/particles/elements.h"
#include "common/formats/particles/xyz_columns.h"
#include "common/formats/text/numbers.h"

namespace mpitrace {
namespace {

// Returns the value of a key=value pair on the comment line, without its quotes or brackets.
std::optional<std::string_view> xyz_value(std::string_view comment, std::string_view key) {
  const std::string lower = lower_case(comment);
  for (std::size_t at = 0; (at = lower.find(key, at)) != std::string::npos; ++at) {
    std::string_view rest = trimmed(comment.substr(at + key.size()));
    if ((at > 0 && lower[at - 1] > ' ') || !rest.starts_with('=')) continue;
    rest = trimmed(rest.substr(1));
    if (rest.starts_with("[[")) return rest.substr(0, rest.find("]]"));
    const std::size_t opening = std::string_view("\"'{[").find(rest.empty() ? ' ' : rest[0]);
    if (opening == std::string_view::npos) return rest.substr(0, rest.find_first_of(" \t"));
    return rest.substr(1, rest.find("\"'}]"[opening], 1) - 1);
  }
  return std::nullopt;
}

// Returns nothing if the comment lacks the key.
std::optional<std::vector<double>> xyz_numbers(std::string_view comment, std::string_view key,
                                               std::size_t count, std::uint64_t line) {
  const std::optional<std::string_view> value = xyz_value(comment, key);
  if (!value) return std::nullopt;
  std::vector<double> numbers;
  for (const std::string_view word : words_in(*value, ",[]")) {
    if (const std::optional<double> number = number_in_word(word)) numbers.push_back(*number);
  }
  if (numbers.size() != count)
    refuse_at_line(line, fmt::format("{} needs {} numbers, not {}", key, count, in_quotes(*value)));
  return numbers;
}

void read_xyz_properties(std::string_view text, Frame& frame, std::uint64_t line) {
  const std::vector<std::string_view> parts = words_in(text, ":");
  frame.position_words[0] = kNoWord;
  std::optional<int> species;
  for (std::size_t i = 0; i < parts.size(); i += 3) {
    const double size = i + 2 < parts.size() ? to_number(parts[i + 2]).value_or(0) : 0;
    if (size < 1 || parts[i + 1].size() != 1)
      refuse_at_line(line, "Properties must be a list of NAME:TYPE:COUNT, not " + in_quotes(text));
    if (size + frame.words > kMaxColumns) {
      refuse_at_line(line,
                     fmt::format("its Properties are beyond the limit of {} columns", kMaxColumns));
    }
    const std::string name = lower_case(parts[i]);
    const char type = lower_letter(parts[i + 1][0]);
    const ColumnKind kind = name == "type" || type == 's' || type == 'l' ? ColumnKind::kLabel
                            : type == 'i'                                ? ColumnKind::kInteger
                                                                         : ColumnKind::kReal;
    const auto count = static_cast<int>(size);
    const auto word = static_cast<int>(std::exchange(frame.words, frame.words + count));
    if ((name == "pos" || name == "positions") && count == 3) {
      frame.position_words = {word, word + 1, word + 2};
    } else if (name == "species" || name == "element" || (parts[i] == "Z" && !species)) {
      species = word;
    } else if ((name == "color" || name == "colour" || name == "colors") && count == 3) {
      add_colour_fields(frame, word, kind == ColumnKind::kInteger ? kind : ColumnKind::kReal);
    } else {
      for (int k = 0; k < count; ++k) {
        frame.fields.push_back(
            {count == 1 ? std::string(parts[i]) : fmt::format("{}[{}]", parts[i], k + 1), kind,
             word + k});
      }
    }
  }
  if (frame.position_words[0] == kNoWord) refuse_at_line(line, "its Properties have no pos:R:3");
  if (species) add_species(frame, *species, true);
}

// Skips the comments that start the file, and returns one that names the axes, if any.
std::string take_leading_comments(FileCursor& cursor) {
  std::string title;
  while (!cursor.skip_blank_lines() && trimmed(cursor.peek_line().value_or("")).starts_with('#')) {
    if (const std::string_view line = cursor.take_line(); names_the_axes(line)) title = line;
  }
  return title;
}

// GAMESS has the nuclear charge after the symbol, as in `C 6.0 x y z`.
bool has_nuclear_charge(const std::vector<std::string_view>& words) {
  return words.size() == 5 && words[1].ends_with(".0") && !words[2].ends_with(".0") &&
         !number_in_word(words[0]) &&
         element_of_word(words[1].substr(0, words[1].size() - 2)) == element_of_word(words[0]);
}

}  // namespace

bool scan_xyz(FileCursor& cursor, Frame& frame) {
  if (cursor.skip_blank_lines()) return false;
  frame.fields.clear();
  frame.words = 0;
  frame.words_vary = true;
  const std::string title = frame.number == 1 ? take_leading_comments(cursor) : "";
  const std::vector<std::string_view> start = words_in(cursor.peek_line().value_or(""), ",;");
  if (frame.number == 1 &&
      (start.empty() || !to_number(start[0]) || (start.size() > 1 && to_number(start[1])))) {
    scan_bare_columns(cursor, title, frame);
    return true;
  }

  const std::uint64_t count_line = cursor.line();
  frame.records = take_count(cursor, frame);
  const std::string comment(cursor.take_line());
  const std::uint64_t line = count_line + 1;
  const std::string first_record(frame.records > 0 ? cursor.peek_line().value_or("") : "H 0 0 0");
  const std::vector<std::string_view> words = words_in(first_record);
  if (cursor.is_at_end() && frame.records > 0)
    throw CutShort(fmt::format("it ends at line {}, before the particles", line));
  check_column_count(words.size(), cursor.line());

  const std::optional<std::string_view> properties = xyz_value(comment, "properties");
  if (properties) {
    read_xyz_properties(*properties, frame, line);
    frame.words_vary = false;
  } else if (has_nuclear_charge(words)) {
    cursor.refuse("its second column seems to be the nuclear charge; remove that column");
  } else {
    // LAMMPS writes the numbers of its types where others write atomic numbers.
    guess_xyz_columns(words, true, trimmed(comment).starts_with("Atoms. Timestep"), {}, frame);
  }
  frame.cell.reset();
  // A plain file's comment may give a lattice constant.
  const bool is_constant = !properties && to_number(xyz_value(comment, "lattice").value_or(""));
  if (const auto edges = is_constant ? std::nullopt : xyz_numbers(comment, "lattice", 9, line)) {
    const std::vector<double>& e = *edges;
    const std::vector<double> corner =
        xyz_numbers(comment, "origin", 3, line).value_or(std::vector<double>(3));
    frame.cell = cell_of({{e[0], e[1], e[2]},
                          {e[3], e[4], e[5]},
                          {e[6], e[7], e[8]},
                          {corner[0], corner[1], corner[2]}});
  }
  frame.origin = origin_near(frame.cell ? frame.cell->point({0.5, 0.5, 0.5})
                                        : position_in_words(words, frame));
  try {
    cursor.skip_line_records(frame, count_line);
  } catch (const CutShort& error) {
    if (frame.number > 1 || !is_bare_record(comment)) throw;
    throw CutShort(fmt::format("{}; line {} is taken as the comment", error.what(), line));
  }
  return true;
}

}  // namespace mpitrace
