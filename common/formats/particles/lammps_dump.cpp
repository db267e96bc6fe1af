// LAMMPS' text dumps, of the styles atom and custom.

#include "common/formats/limits.h"
#include "common/formats/particles/scanners.h"

namespace mpitrace {
namespace {

// `title` is the rest of the item's line.
Affine take_lammps_box(FileCursor& cursor, const std::vector<std::string_view>& title) {
  const bool is_general = std::ranges::count(title, "abc") > 0;
  const bool is_tilted = std::ranges::count(title, "xy") > 0;
  std::array<std::vector<double>, 3> lines;
  for (std::vector<double>& line : lines)
    line = take_numbers(cursor, is_general ? 4 : is_tilted ? 3 : 2, "the bounds of the box");
  const auto& [a, b, c] = lines;
  if (is_general)
    return {{a[0], a[1], a[2]}, {b[0], b[1], b[2]}, {c[0], c[1], c[2]}, {a[3], b[3], c[3]}};

  // The file has the bounds of a tilted box, which reach beyond its first corner and edges.
  const double xy = is_tilted ? a[2] : 0;
  const double xz = is_tilted ? b[2] : 0;
  const double yz = is_tilted ? c[2] : 0;
  const auto [x_back, x_on] = std::minmax({0.0, xy, xz, xy + xz});
  const Vec3 low{a[0] - x_back, b[0] - std::min(0.0, yz), c[0]};
  const Vec3 size = Vec3{a[1] - x_on, b[1] - std::max(0.0, yz), c[1]} - low;
  return {{size.x, 0, 0}, {xy, size.y, 0}, {xz, yz, size.z}, low};
}

Field lammps_field(std::string_view name, int word) {
  if (name == "element") return {"element", ColumnKind::kLabel, word, Field::Reading::kElement};
  constexpr std::array kIntegers = {"id", "mol", "proc", "procp1", "ix", "iy", "iz"};
  const bool is_integer = std::ranges::count(kIntegers, name) > 0 || name.starts_with("i_");
  return {std::string(name),
          name == "type" || name == "typelabel" ? ColumnKind::kLabel
          : is_integer                          ? ColumnKind::kInteger
                                                : ColumnKind::kReal,
          word};
}

void choose_lammps_positions(Frame& frame, std::uint64_t line) {
  const auto word_of = [&](const std::string& name) {
    const auto found = std::ranges::find(frame.fields, name, &Field::name);
    return found == frame.fields.end() ? kNoWord : found->word;
  };
  // Each axis takes the first of two suffixes that it has. Wrapped and unwrapped axes are mixed
  // only where no set is whole.
  constexpr std::array<std::array<const char*, 2>, 6> kSuffixes = {
      {{"", ""}, {"u", "u"}, {"s", "s"}, {"su", "su"}, {"", "u"}, {"s", "su"}}};
  // A dump of two dimensions may have no z, so a set of all three comes first.
  for (const bool needs_z : {true, false}) {
    for (const auto& [suffix, other] : kSuffixes) {
      for (int axis = 0; axis < 3; ++axis) {
        const std::string name(1, "xyz"[axis]);
        const int word = word_of(name + suffix);
        frame.position_words[axis] = word != kNoWord ? word : word_of(name + other);
      }
      if (std::ranges::count(std::span(frame.position_words).first(needs_z ? 3 : 2), kNoWord) > 0)
        continue;
      const bool is_scaled = *suffix == 's';
      if (is_scaled && !frame.cell) refuse_at_line(line, "scaled positions need ITEM: BOX BOUNDS");
      frame.to_position = is_scaled ? frame.cell.value_or(Affine{}) : Affine{};
      return;
    }
  }
  refuse_at_line(line, "it has no positions: neither x y z, xu yu zu, xs ys zs nor xsu ysu zsu");
}

}  // namespace

bool scan_lammps(FileCursor& cursor, Frame& frame) {
  if (cursor.skip_blank_lines()) return false;
  constexpr std::string_view kItem = "ITEM:";
  const auto is_at_item = [&] {
    const std::string_view line = trimmed(cursor.peek_line().value_or(kItem));
    return line.starts_with(kItem) || (!line.empty() && kItem.starts_with(line));
  };
  if (frame.number == 1 && cursor.peek_line().value_or("").starts_with("LAMMPS"))
    cursor.refuse("it seems to be a data file or a log; LAMMPS' write_dump makes a dump to render");
  if (!is_at_item()) refuse_frame_start(cursor, frame, "a line that starts with ITEM:");

  std::uint64_t count_line = 0;
  while (true) {
    const std::uint64_t line = cursor.line();
    const std::string item(cursor.take_line());
    const std::vector<std::string_view> words = words_in(item);
    const std::string_view name = words.size() > 1 ? words[1] : "";
    const std::string_view subject = words.size() > 3 ? words[3] : "";
    if (name == "NUMBER" && subject == "ATOMS") {
      count_line = cursor.line();
      frame.records = take_count(cursor, {});
    } else if (name == "BOX") {
      frame.cell = cell_of(take_lammps_box(cursor, words));
    } else if (name == "ENTRIES" || name == "GRID") {
      refuse_at_line(line, "this dump holds no atoms; write one of the style atom or custom");
    } else if (name == "ATOMS") {
      if (count_line == 0) refuse_at_line(line, "no ITEM: NUMBER OF ATOMS comes before the atoms");
      if (frame.records > 0 && cursor.is_at_end())
        throw CutShort(fmt::format("it ends at line {}, before the atoms", line));
      check_column_count(words.size(), line);
      frame.fields.clear();
      frame.words = words.size() - 2;
      for (std::uint32_t i = 0; i < frame.words; ++i)
        frame.fields.push_back(lammps_field(words[i + 2], static_cast<int>(i)));
      choose_lammps_positions(frame, line);
      break;
    }
    while (!is_at_item()) cursor.take_line();
  }
  frame.origin = origin_near(frame.cell ? frame.cell->point({0.5, 0.5, 0.5}) : Vec3{});
  cursor.skip_line_records(frame, count_line);
  return true;
}

}  // namespace mpitrace
