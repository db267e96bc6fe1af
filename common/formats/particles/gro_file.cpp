// GROMACS' .gro files: a title, a count, the atoms in fixed columns, and the box.

#include "common/formats/particles/scanners.h"

namespace mpitrace {
namespace {

// The distance between two decimal points gives the numbers' width, and so their precision.
void set_gro_layout(FileCursor& cursor, Frame& frame) {
  constexpr std::uint32_t kFirstNumber = 20;
  const std::string_view line = cursor.peek_line().value_or("");
  const std::size_t first_point = line.find('.', kFirstNumber);
  const std::size_t second_point = line.find('.', first_point + 1);
  std::uint32_t width = 8;
  if (first_point != std::string_view::npos && second_point != std::string_view::npos)
    width = second_point - first_point;

  using Reading = Field::Reading;
  frame.layout = Records::kFixed;
  frame.places = {{0, 5}, {5, 5}, {10, 5}, {15, 5}};
  frame.position_words = {4, 5, 6};
  frame.atom_words = {kNoWord, 2, 1};
  frame.fields = {{"element", ColumnKind::kLabel, 2, Reading::kElementOfAtom},
                  {"name", ColumnKind::kLabel, 2},
                  {"residue", ColumnKind::kLabel, 1},
                  {"resid", ColumnKind::kInteger, 0, Reading::kSerial},
                  {"id", ColumnKind::kInteger, 3, Reading::kSerial}};
  const bool has_velocities = line.size() >= kFirstNumber + std::size_t{6} * width;
  for (std::uint32_t i = 0; i < (has_velocities ? 6 : 3); ++i)
    frame.places.push_back({kFirstNumber + i * width, width});
  for (int axis = 0; axis < 3 && has_velocities; ++axis)
    frame.fields.push_back({std::string("v") + "xyz"[axis], ColumnKind::kReal, 7 + axis});
  frame.words = frame.places.size();
  const double scale = kAngstromsPerNanometre;
  frame.to_position = {{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}, {}};
}

}  // namespace

bool scan_gro(FileCursor& cursor, Frame& frame) {
  if (cursor.is_at_end()) return false;
  cursor.take_line();
  const std::uint64_t count_line = cursor.line();
  frame.records = take_count(cursor, frame);
  set_gro_layout(cursor, frame);
  cursor.skip_line_records(frame, count_line);

  if (cursor.is_at_end())
    throw CutShort(fmt::format("it ends at line {}, before the box", cursor.line()));
  std::vector<double> box =
      take_numbers(cursor, 3, fmt::format("the box after the {}", counted(frame.records, "atom")));
  box.resize(9);
  frame.cell = cell_of(
      frame.to_position *
      Affine{{box[0], box[3], box[4]}, {box[5], box[1], box[6]}, {box[7], box[8], box[2]}, {}});
  return true;
}

}  // namespace mpitrace
