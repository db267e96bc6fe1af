#pragma once

#include "common/formats/particles/file_cursor.h"

// A scanner reads the header of a file's next frame, and skips its records. `frame` comes as a copy
// of the frame before, with the next number, so what a file says only once is carried over. A
// scanner returns false if no frame is left. It throws CutShort, or another InputError.
namespace mpitrace {

using Scanner = bool (*)(FileCursor& cursor, Frame& frame);

bool scan_lammps(FileCursor& cursor, Frame& frame);
bool scan_xyz(FileCursor& cursor, Frame& frame);
bool scan_pdb(FileCursor& cursor, Frame& frame);
bool scan_cif(FileCursor& cursor, Frame& frame);
bool scan_gro(FileCursor& cursor, Frame& frame);
bool scan_ply(FileCursor& cursor, Frame& frame);
bool scan_dcd(FileCursor& cursor, Frame& frame);
bool scan_xtc(FileCursor& cursor, Frame& frame);

// These return the coordinates in a frame, in ångströms. Both throw InputError.
std::vector<std::array<float, 3>> read_dcd(const std::filesystem::path& path, const Frame& frame);
std::vector<std::array<float, 3>> read_xtc(const std::filesystem::path& path, const Frame& frame);

// Returns whether a line of a PDB file is an atom's.
inline bool is_atom_record(std::string_view line) {
  return line.starts_with("ATOM") || line.starts_with("HETATM");
}

// Removes the next value of a CIF file from the front of `text`, with any quotes, and returns it.
// It is empty only at the end.
std::string_view take_cif_token(std::string_view& text);

// Returns the number of particles that a line gives. Throws InputError, which says where in the
// file that was expected. `frame` is as a scanner gets it.
std::uint64_t take_count(FileCursor& cursor, const Frame& frame);

// Throws InputError for a line that should have started a frame, and should have been `what`.
[[noreturn]] void refuse_frame_start(FileCursor& cursor, const Frame& frame, std::string_view what);

// Throws InputError if a record has too many columns. `line` is the line that says so, if any.
void check_column_count(std::size_t count, std::optional<std::uint64_t> line);

// Returns the position in a record's words. A word that is missing or no number counts as 0.
Vec3 position_in_words(const std::vector<std::string_view>& words, const Frame& frame);

// Returns all the numbers on the next line. Throws CutShort if the file ends within it.
std::vector<double> take_numbers(FileCursor& cursor, std::size_t least, std::string_view what);

}  // namespace mpitrace
