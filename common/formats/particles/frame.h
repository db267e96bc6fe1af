#pragma once

#include <map>
#include <optional>
#include <vector>

#include "common/formats/assets/ply_header.h"
#include "common/formats/source_stream.h"
#include "common/formats/text/words.h"
#include "common/math/affine.h"
#include "common/scene/particles/rows.h"

namespace mpitrace {

enum class ParticleFormat : std::uint8_t { kLammps, kXyz, kPdb, kCif, kGro, kPly, kBricks };
template <>
inline constexpr std::array kNames<ParticleFormat> = {"lammps", "xyz", "pdb",   "cif",
                                                      "gro",    "ply", "bricks"};

inline constexpr double kAngstromsPerNanometre = 10;

// How a frame's records are cut into words.
enum class Records : std::uint8_t {
  // Each line is a record, with blanks between its words.
  kWords,
  // As kWords, but commas, semicolons and quotes separate too, and empty lines and comments are
  // skipped. With a Frame::delimiter, that alone separates.
  kBareColumns,
  // Each line is a record, with its words in fixed places.
  kFixed,
  // As kFixed, but only PDB's ATOM and HETATM lines are records.
  kPdb,
  // A record is a row of a CIF loop. With kCifWrapped, some take several lines.
  kCif,
  kCifWrapped,
  kLittleEndian,
  kBigEndian,
  // These two hold nothing but coordinates.
  kDcd,
  kXtc,
};

// The place of a word within a line, or within a binary record.
struct WordPlace {
  std::uint32_t first = 0;
  std::uint32_t size = 0;
  PlyType type = PlyType::kFloat;
};

inline constexpr int kNoWord = -1;

// A column that a file has.
struct Field {
  enum class Reading : std::uint8_t {
    kPlain,
    // The word is a symbol or an atomic number.
    kElement,
    // The element follows from the words in Frame::atom_words.
    kElementOfAtom,
    // The word is a serial number of PDB's or GROMACS', which may have overflowed.
    kSerial,
  };

  std::string name;
  ColumnKind kind = ColumnKind::kReal;
  int word = kNoWord;
  Reading reading = Reading::kPlain;
};

// Where one frame lies in its file, and how it is read. No other frame is needed for that.
struct Frame {
  // Frames count from 1.
  int number = 1;
  // With kBareColumns, this counts the skipped lines too.
  std::uint64_t records = 0;
  // This covers the frame's header too.
  std::uint64_t hash = 0;
  FileRange body;
  // This is set if the file's lines end in CR alone.
  bool has_bare_returns = false;

  Records layout = Records::kWords;
  char delimiter = 0;
  std::uint32_t words = 0;
  // If this is set, a line may have more or fewer words than `words`, as long as it has those used.
  bool words_vary = false;
  // If this is set, a record without a finite position is left out, and is no error.
  bool may_lack_positions = false;
  std::vector<WordPlace> places;
  // These are the first bytes of a DCD file, which say how all its frames are laid out.
  std::string preamble;
  std::vector<Field> fields;

  // `to_position` takes these three words to a particle's position. A missing one counts as 0.
  std::array<int, 3> position_words{0, 1, 2};
  Affine to_position;
  // Positions are stored less this.
  Vec3 origin;
  struct AtomWords {
    int element = kNoWord;
    int name = kNoWord;
    int residue = kNoWord;
    // This word is ATOM or HETATM.
    int record = kNoWord;
  } atom_words;
  // This takes the unit cube to the simulation's cell.
  std::optional<Affine> cell;

  bool is_binary() const { return layout >= Records::kLittleEndian; }
  // Returns the size of a binary record that has `places`.
  std::size_t record_bytes() const { return places.back().first + places.back().size; }
};

// A column of the rows that are read, with what is known of its values.
struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::kReal;
  // This is ColumnReader::offset.
  double offset = 0;
  ValueRange range{};
  // These are the texts of the labels that occur.
  std::map<Value, std::string> labels{};

  // Takes in what is known of more rows. Throws InputError.
  void add(const Column& other);
};

using Columns = std::vector<Column>;

// Records a label's text. Throws InputError if the label already stands for another.
void add_label(std::map<Value, std::string>& labels, Value label, const std::string& text,
               std::string_view column);

inline ColumnReader reader_of(const Columns& columns, std::size_t index) {
  return {static_cast<std::uint32_t>(index), columns[index].kind, columns[index].offset};
}

inline Vec3 origin_of(const Columns& columns) {
  return {columns[0].offset, columns[1].offset, columns[2].offset};
}

// Returns the index of the column of that name, or else of one whose name differs only in case.
std::optional<std::size_t> find_column(const Columns& columns, std::string_view name);
// Does the same, but throws InputError, which lists the columns, if there is none.
std::size_t require_column(const Columns& columns, std::string_view name);

// Returns the columns that the frame has, from x, y and z on.
Columns columns_of(const Frame& frame);

// Returns the label that stands for a text.
Value label_of(std::string_view text);

// Returns the cell with these edges, and these angles in degrees, in the orientation of PDB files.
// Returns nothing for the values that stand for no cell.
std::optional<Affine> cell_of(Vec3 lengths, Vec3 angles);

// Returns the cell with these edges, or nothing if they are all zero or not finite.
std::optional<Affine> cell_of(const Affine& edges);

// Returns a round origin for positions near this one. It is zero for most files.
Vec3 origin_near(Vec3 position);

}  // namespace mpitrace
