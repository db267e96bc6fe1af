// XYZ files: plain, extended as libAtoms and ASE write them, or bare columns without a count.

#include "common/formats/limits.h"
#include "common/formats/particles/scanners.h"
#include "common/formats/text/numbers.h"

namespace mpitrace {
namespace {

constexpr std::string_view kBareSeparators = ",;";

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

void add_species(Frame& frame, int word, bool is_element) {
  if (is_element)
    frame.fields.push_back({"element", ColumnKind::kLabel, word, Field::Reading::kElement});
  frame.fields.push_back({"type", ColumnKind::kLabel, word});
}

void add_colour_fields(Frame& frame, int first_word, ColumnKind kind) {
  for (const char* name : {"red", "green", "blue"})
    frame.fields.push_back({name, kind, first_word++});
}

void read_xyz_properties(std::string_view text, Frame& frame, std::uint64_t line) {
  const std::vector<std::string_view> parts = words_in(text, ":");
  frame.position_words[0] = kNoWord;
  std::optional<int> species;
  for (std::size_t i = 0; i < parts.size(); i += 3) {
    const double size = i + 2 < parts.size() ? to_number(parts[i + 2]).value_or(0) : 0;
    if (size < 1 || size + frame.words > kMaxColumns || parts[i + 1].size() != 1)
      refuse_at_line(line, "Properties must be a list of NAME:TYPE:COUNT, not " + in_quotes(text));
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

// Finds the columns from the first record. `names` are those on a line above it, if any.
void guess_xyz_columns(const std::vector<std::string_view>& words, bool may_start_with_number,
                       bool numbers_are_types, const std::vector<std::string_view>& names,
                       Frame& frame) {
  frame.words = words.size();
  const auto is_whole = [](std::string_view word) { return label_of(word) < kNamedLabelBit; };
  const bool has_number = may_start_with_number && words.size() > 3 && is_whole(words[0]);
  int next = has_number || (!words.empty() && !number_in_word(words[0])) ? 1 : 0;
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
  for (int word = names.empty() ? next : 0; word < std::ssize(words); ++word) {
    std::string name = names.empty() ? fmt::format("column{}", word + 1) : lower_case(names[word]);
    if (const std::size_t axis = std::string_view("xyz").find(name);
        name.size() == 1 && axis != std::string_view::npos)
      frame.position_words[axis] = word;
    for (const char* channel : {"red", "green", "blue"}) {
      if (name.size() == 1 && name[0] == channel[0]) name = channel;
    }
    const bool is_number = name != "type" && number_in_word(words[word]);
    frame.fields.push_back({name, is_number ? ColumnKind::kReal : ColumnKind::kLabel, word});
  }
}

void scan_bare_columns(FileCursor& cursor, Frame& frame) {
  // The lines above the first record are comments, and the last of them may name the columns.
  constexpr int kMaxTitleLines = 100;
  const auto is_record = [](std::string_view line) {
    const std::vector<std::string_view> words = words_in(line, kBareSeparators);
    return !trimmed(line).starts_with('#') && words.size() >= 3 && number_in_word(words[1]) &&
           number_in_word(words[2]);
  };
  const std::uint64_t first_line = cursor.line();
  std::string title;
  while (!is_record(cursor.peek_line().value_or(""))) {
    if (!cursor.peek_line() || cursor.line() > first_line + kMaxTitleLines)
      refuse_at_line(first_line, "expected the number of particles, or a point's x, y and z");
    if (const std::string_view line = trimmed(cursor.take_line()); !line.empty()) title = line;
  }
  const std::string_view first = cursor.peek_line().value_or("");
  if (first.find(',') != std::string_view::npos && words_in(first, ";").size() >= 3 &&
      words_in(first, ";").size() != words_in(first, kBareSeparators).size())
    cursor.refuse("its numbers seem to have decimal commas; write them with points");
  const std::vector<std::string_view> words = words_in(first, kBareSeparators);
  std::vector<std::string_view> names = words_in(title, ",;#/\"");
  // pandas gives its index no name.
  if (title.find_first_of(kBareSeparators) == 0) names.insert(names.begin(), "index");
  const auto has_name = [&](std::string_view wanted) {
    return std::ranges::any_of(names, [&](auto name) { return equal_ignoring_case(name, wanted); });
  };
  if (names.size() != words.size() || !has_name("x") || !has_name("y") || !has_name("z"))
    names.clear();
  check_column_count(words.size(), cursor.line());
  guess_xyz_columns(words, false, false, names, frame);
  frame.origin = origin_near(position_in_words(words, frame));
  frame.layout = Records::kBareColumns;
  frame.may_lack_positions = true;
  cursor.begin_body(frame);
  frame.records = cursor.skip_lines(kMaxParticles);
  if (cursor.peek_line() && !cursor.take_line().empty()) ++frame.records;
  cursor.end_body(frame);
  if (cursor.was_cut_short()) throw CutShort("its gzip data is cut short");
  cursor.check_count(frame.records);
}

}  // namespace

bool scan_xyz(FileCursor& cursor, Frame& frame) {
  if (cursor.skip_blank_lines()) return false;
  frame.fields.clear();
  frame.words = 0;
  frame.words_vary = true;
  const std::vector<std::string_view> start =
      words_in(cursor.peek_line().value_or(""), kBareSeparators);
  if (frame.number == 1 &&
      (start.empty() || !to_number(start[0]) || (start.size() > 1 && to_number(start[1])))) {
    scan_bare_columns(cursor, frame);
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

  if (const std::optional<std::string_view> properties = xyz_value(comment, "properties")) {
    read_xyz_properties(*properties, frame, line);
    frame.words_vary = false;
  } else {
    // LAMMPS writes the numbers of its types where others write atomic numbers.
    guess_xyz_columns(words, true, trimmed(comment).starts_with("Atoms. Timestep"), {}, frame);
  }
  frame.cell.reset();
  if (const auto edges = xyz_numbers(comment, "lattice", 9, line)) {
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
  cursor.skip_line_records(frame, count_line);
  return true;
}

}  // namespace mpitrace
