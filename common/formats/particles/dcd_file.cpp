// DCD trajectories of CHARMM, NAMD, X-PLOR and LAMMPS. They are Fortran records, each between two
// copies of its length:
//
//   header   "CORD" and 20 numbers | titles | the number of atoms | the free atoms, if not all are
//   frame    the cell, if any | all x | all y | all z | a fourth dimension, if any
//
// Only the first frame has the fixed atoms. The header's count of frames is not trusted, since it
// lags behind while the file is written.

#include "common/formats/particles/byte_reader.h"
#include "common/formats/particles/scanners.h"
#include "common/math/elementary.h"

namespace mpitrace {
namespace {

struct DcdHeader {
  std::endian order = std::endian::little;
  // Some compilers write a record's length in eight bytes.
  std::size_t marker_bytes = 4;
  bool has_cell = false;
  bool has_fourth_dimension = false;
  std::uint64_t atoms = 0;
  std::uint64_t fixed_atoms = 0;
  // This is where the record of the free atoms would start.
  std::uint64_t bytes = 0;

  std::uint64_t record_bytes(std::uint64_t contents) const { return contents + 2 * marker_bytes; }
  std::uint64_t free_atoms() const { return atoms - fixed_atoms; }
  std::uint64_t list_bytes() const { return fixed_atoms > 0 ? record_bytes(4 * free_atoms()) : 0; }
  std::uint64_t frame_bytes(bool is_first) const {
    return (has_cell ? record_bytes(6 * sizeof(double)) : 0) +
           (has_fourth_dimension ? 4 : 3) * record_bytes(4 * (is_first ? atoms : free_atoms()));
  }

  ByteReader take_record(ByteReader& file) const {
    const auto marker = [&] {
      return marker_bytes == 4 ? file.take<std::uint32_t>() : file.take<std::uint64_t>();
    };
    const std::uint64_t size = marker();
    const std::string_view contents = file.take_bytes(size);
    if (marker() != size) throw InputError("a record's two lengths differ, so it is damaged");
    return {contents, order};
  }
};

constexpr std::size_t kLongestDcdHeader = std::size_t{1} << 16U;

DcdHeader parse_dcd_header(std::string_view start) {
  DcdHeader header;
  header.marker_bytes = start.substr(0, 12).find("CORD");
  if (header.marker_bytes != 4 && header.marker_bytes != 8) throw InputError("it is no DCD file");
  header.order = start[0] == '\0' ? std::endian::big : std::endian::little;
  ByteReader file(start, header.order);
  ByteReader control = header.take_record(file);
  control.take_bytes(4);
  std::array<std::uint32_t, 20> numbers{};
  for (std::uint32_t& number : numbers) number = control.take<std::uint32_t>();
  // X-PLOR has no version number, and a longer time step where CHARMM has these flags.
  header.has_cell = numbers[19] != 0 && numbers[10] != 0;
  header.has_fourth_dimension = numbers[19] != 0 && numbers[11] == 1;
  header.fixed_atoms = numbers[8];
  header.take_record(file);
  header.atoms = header.take_record(file).take<std::uint32_t>();
  header.bytes = file.used();
  if (header.fixed_atoms > header.atoms) throw InputError("it has more fixed atoms than atoms");
  return header;
}

std::optional<Affine> dcd_cell(ByteReader record) {
  std::array<double, 6> values{};
  for (double& value : values) value = record.take<double>();
  const auto& [a, gamma, b, beta, alpha, c] = values;
  const Vec3 between{alpha, beta, gamma};
  if (max_abs(between) <= 1) {
    // NAMD and LAMMPS write the angles' cosines.
    const auto degrees = [](double cosine) {
      return cosine == 0 ? 90
                         : portable::atan2(std::sqrt(1 - cosine * cosine), cosine) / radians(1);
    };
    return cell_of({a, b, c}, {degrees(alpha), degrees(beta), degrees(gamma)});
  }
  if (std::min({alpha, beta, gamma}) > 0 && max_abs(between) < 180)
    return cell_of({a, b, c}, between);
  // CHARMM writes the lower half of a symmetric matrix of the edges.
  return cell_of({{a, gamma, beta}, {gamma, b, alpha}, {beta, alpha, c}, {}});
}

// Sets the coordinates of the atoms whose indices index(i) gives.
void read_dcd_frame(const DcdHeader& header, ByteReader& file, std::uint64_t count,
                    const auto& index, std::vector<std::array<float, 3>>& positions) {
  if (header.has_cell) header.take_record(file);
  for (int axis = 0; axis < 3; ++axis) {
    ByteReader record = header.take_record(file);
    if (record.left() != 4 * count) throw InputError("a record has the wrong length");
    for (std::uint64_t i = 0; i < count; ++i) positions[index(i)][axis] = record.take<float>();
  }
}

}  // namespace

bool scan_dcd(FileCursor& cursor, Frame& frame) {
  if (frame.number == 1) {
    const std::string_view start = cursor.peek(kLongestDcdHeader);
    const DcdHeader header = parse_dcd_header(start);
    frame.layout = Records::kDcd;
    frame.preamble = start.substr(0, header.bytes);
    cursor.skip(header.bytes);
    // The header changes as the file grows, so it is no part of the first frame's hash.
    cursor.take_hash();
    cursor.skip_bytes(header.list_bytes());
  }
  const DcdHeader header = parse_dcd_header(frame.preamble);
  if (cursor.peek(1).empty()) return false;
  frame.records = header.atoms;
  if (header.has_cell) {
    ByteReader file(cursor.peek(header.record_bytes(6 * sizeof(double))), header.order);
    frame.cell = dcd_cell(header.take_record(file));
  }
  cursor.skip_binary_records(frame, header.frame_bytes(frame.number == 1));
  return true;
}

std::vector<std::array<float, 3>> read_dcd(const std::filesystem::path& path, const Frame& frame) {
  const DcdHeader header = parse_dcd_header(frame.preamble);
  std::vector<std::array<float, 3>> positions(header.atoms);
  const auto in_order = [](std::uint64_t i) { return i; };
  const std::string bytes = read_range(path, frame.body);
  ByteReader own(bytes, header.order);
  if (frame.number == 1 || header.fixed_atoms == 0) {
    read_dcd_frame(header, own, header.atoms, in_order, positions);
    return positions;
  }
  const std::string start =
      read_range(path, {header.bytes, header.list_bytes() + header.frame_bytes(true)});
  ByteReader first(start, header.order);
  ByteReader list = header.take_record(first);
  std::vector<std::uint32_t> free_atoms(header.free_atoms());
  for (std::uint32_t& atom : free_atoms) {
    atom = list.take<std::uint32_t>() - 1;
    if (atom >= header.atoms) throw InputError("its list of free atoms names one that it lacks");
  }
  read_dcd_frame(header, first, header.atoms, in_order, positions);
  read_dcd_frame(
      header, own, free_atoms.size(), [&](std::uint64_t i) { return free_atoms[i]; }, positions);
  return positions;
}

}  // namespace mpitrace
