// PDB files. A frame ends at ENDMDL or END, or before the next MODEL.

#include "common/formats/particles/scanners.h"
#include "common/formats/text/numbers.h"

namespace mpitrace {
namespace {

void set_pdb_layout(Frame& frame) {
  using Reading = Field::Reading;
  frame.layout = Records::kPdb;
  frame.places = {{30, 8}, {38, 8}, {46, 8}, {76, 2}, {12, 4}, {17, 4}, {0, 6},
                  {21, 1}, {22, 4}, {6, 5},  {16, 1}, {54, 6}, {60, 6}, {72, 4}};
  frame.words = frame.places.size();
  frame.atom_words = {3, 4, 5, 6};
  frame.fields = {{"element", ColumnKind::kLabel, 3, Reading::kElementOfAtom},
                  {"name", ColumnKind::kLabel, 4},
                  {"residue", ColumnKind::kLabel, 5},
                  {"record", ColumnKind::kLabel, 6},
                  {"chain", ColumnKind::kLabel, 7},
                  {"resid", ColumnKind::kInteger, 8, Reading::kSerial},
                  {"id", ColumnKind::kInteger, 9, Reading::kSerial},
                  {"altloc", ColumnKind::kLabel, 10},
                  {"occupancy", ColumnKind::kReal, 11},
                  {"bfactor", ColumnKind::kReal, 12},
                  {"beta", ColumnKind::kReal, 12},
                  {"segment", ColumnKind::kLabel, 13}};
}

std::optional<Affine> pdb_cell(std::string_view line) {
  const auto at = [&](std::size_t first, std::size_t size) {
    return number_in_word(trimmed(line.substr(std::min(first, line.size()), size))).value_or(0);
  };
  return cell_of({at(6, 9), at(15, 9), at(24, 9)}, {at(33, 7), at(40, 7), at(47, 7)});
}

bool is_meant_as_atom(std::string_view line) {
  const std::string start = lower_case(trimmed(line).substr(0, 6));
  return start.starts_with("atom ") || start == "hetatm";
}

}  // namespace

bool scan_pdb(FileCursor& cursor, Frame& frame) {
  constexpr std::size_t kEndOfPosition = 54;
  if (frame.number == 1) set_pdb_layout(frame);
  const std::uint64_t earlier_records = std::exchange(frame.records, 0);
  bool is_ended = false;
  bool has_whole_atom = true;
  // Many programs write bare atoms with no END, so only these suggest that more should follow.
  bool expects_end = false;
  bool has_shorter_atom = false;
  std::size_t atom_size = 0;
  for (std::optional<std::string_view> line; !is_ended && (line = cursor.peek_line());) {
    const bool is_atom = is_atom_record(*line);
    if (!is_atom && line->size() >= kEndOfPosition && is_meant_as_atom(*line))
      cursor.refuse("ATOM or HETATM must start the line, in capitals");
    if (is_atom && frame.records++ == 0) cursor.begin_body(frame);
    has_whole_atom = !is_atom || line->size() >= kEndOfPosition;
    const bool is_cell = line->starts_with("CRYST1");
    if (frame.records > 0 && line->starts_with("MODEL")) break;
    if (is_cell && (frame.records == 0 || !frame.cell)) frame.cell = pdb_cell(*line);
    is_ended = frame.records > 0 && (line->starts_with("ENDMDL") || trimmed(*line) == "END");
    expects_end |= line->starts_with("MODEL") || line->starts_with("HEADER");
    const std::size_t size = line->size() - (line->ends_with('\r') ? 1 : 0);
    has_shorter_atom =
        is_atom && size < std::exchange(atom_size, size) && cursor.peek(size + 1).size() == size;
    cursor.take_line();
  }
  if (frame.records == 0) return false;
  cursor.end_body(frame);
  if (!is_ended && !cursor.peek_line()) {
    const std::uint64_t last = cursor.line() - 1;
    if (!has_whole_atom || frame.records < earlier_records || cursor.was_cut_short())
      throw CutShort(fmt::format("it ends at line {}, within a frame", last));
    if (has_shorter_atom || (expects_end && frame.number == 1))
      cursor.doubt = fmt::format("it ends at line {} with no END or ENDMDL", last);
  }
  cursor.check_count(frame.records);
  return true;
}

}  // namespace mpitrace
