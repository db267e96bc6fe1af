// GROMACS' XTC trajectories, with Frans van Hoesel's compression. All numbers are big-endian:
//
//   magic | atoms | step | time | 9 of the box | atoms | plain floats, for up to 9 atoms, or else:
//   precision | 3 least | 3 greatest | index of the small range | length | a stream of bits
//
// Coordinates are integers. The stream gives an atom in full, and then a run of atoms as small
// steps from it. Three integers are one number in a mixed radix.

#include "common/formats/particles/byte_reader.h"
#include "common/formats/particles/scanners.h"

namespace mpitrace {
namespace {

using Triple = std::array<std::int64_t, 3>;
__extension__ using Wide = unsigned __int128;

constexpr std::uint32_t kXtcMagic = 1995;
// With this one, the stream's length has 64 bits.
constexpr std::uint32_t kLargeXtcMagic = 2023;
constexpr std::uint32_t kMostPlainAtoms = 9;
constexpr std::size_t kLongestXtcHeader = 96;

// Three steps below kSmallRanges[i] fit into i bits. The format fixes these values, odd ones too.
constexpr int kFirstSmallRange = 9;
constexpr std::array<std::uint32_t, 73> kSmallRanges = {
    0,        0,        0,       0,       0,       0,       0,       0,       0,       8,
    10,       12,       16,      20,      25,      32,      40,      50,      64,      80,
    101,      128,      161,     203,     256,     322,     406,     512,     645,     812,
    1024,     1290,     1625,    2048,    2580,    3250,    4096,    5060,    6501,    8192,
    10321,    13003,    16384,   20642,   26007,   32768,   41285,   52015,   65536,   82570,
    104031,   131072,   165140,  208063,  262144,  330280,  416127,  524287,  660561,  832255,
    1048576,  1321122,  1664510, 2097152, 2642245, 3329021, 4194304, 5284491, 6658042, 8388607,
    10568983, 13316085, 16777216};

[[noreturn]] void refuse_xtc() { throw InputError("its compressed coordinates are damaged"); }

struct XtcHeader {
  explicit XtcHeader(ByteReader& file) {
    const auto magic = file.take<std::uint32_t>();
    if (magic != kXtcMagic && magic != kLargeXtcMagic)
      throw InputError("it is no XTC file, or a frame of it is damaged");
    atoms = file.take<std::uint32_t>();
    file.take_bytes(8);
    for (Vec3* edge : {&cell.x, &cell.y, &cell.z})
      *edge =
          Vec3{file.take<float>(), file.take<float>(), file.take<float>()} * kAngstromsPerNanometre;
    if (file.take<std::uint32_t>() != atoms) refuse_xtc();
    bytes = sizeof(float) * 3 * atoms;
    if (atoms <= kMostPlainAtoms) return;
    precision = file.take<float>();
    for (std::int64_t& each : least) each = file.take<std::int32_t>();
    for (int axis = 0; axis < 3; ++axis) ranges[axis] = file.take<std::int32_t>() - least[axis] + 1;
    small_range = file.take<std::int32_t>();
    bytes = magic == kXtcMagic ? file.take<std::uint32_t>() : file.take<std::uint64_t>();
    // An atom takes at least two bits.
    if (!(precision > 0) || std::ranges::min(ranges) < 1 || bytes < atoms / 4 || bytes >> 48U != 0)
      refuse_xtc();
  }

  std::uint64_t atoms = 0;
  Affine cell;
  float precision = 0;
  Triple least{};
  Triple ranges{};
  int small_range = 0;
  // The coordinates take this many, without the padding to a multiple of four.
  std::uint64_t bytes = 0;
};

class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  // Takes up to 56 bits, of which the first is the highest.
  std::uint64_t take(int count) {
    for (; held_ < count; held_ += 8) {
      if (used_ == bytes_.size()) refuse_xtc();
      bits_ = bits_ << 8U | static_cast<unsigned char>(bytes_[used_++]);
    }
    held_ -= count;
    return bits_ >> held_ & ((std::uint64_t{1} << count) - 1);
  }

  // The number's bytes come from the lowest on.
  Triple take_triple(int count, const Triple& ranges) {
    Wide number = 0;
    for (int done = 0; done < count; done += 8)
      number |= Wide{take(std::min(8, count - done))} << done;
    return count <= 64 ? digits_of(static_cast<std::uint64_t>(number), ranges)
                       : digits_of(number, ranges);
  }

 private:
  template <class Number>
  static Triple digits_of(Number number, const Triple& ranges) {
    const Number upper = number / ranges[2];
    return {static_cast<std::uint32_t>(upper / ranges[1]),
            static_cast<std::int64_t>(upper % ranges[1]),
            static_cast<std::int64_t>(number % ranges[2])};
  }

  std::string_view bytes_;
  std::size_t used_ = 0;
  std::uint64_t bits_ = 0;
  int held_ = 0;
};

Triple take_full_atom(const XtcHeader& header, BitReader& stream) {
  const Triple& ranges = header.ranges;
  Triple atom{};
  if (std::ranges::max(ranges) >= 1 << 24) {
    for (int axis = 0; axis < 3; ++axis)
      atom[axis] = stream.take(std::bit_width<std::uint64_t>(ranges[axis]));
  } else {
    const Wide product = Wide{1} * ranges[0] * ranges[1] * ranges[2];
    const auto high = static_cast<std::uint64_t>(product >> 64U);
    atom = stream.take_triple(
        high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<std::uint64_t>(product)),
        ranges);
  }
  for (int axis = 0; axis < 3; ++axis) atom[axis] += header.least[axis];
  return atom;
}

void unpack_xtc(const XtcHeader& header, BitReader stream,
                std::vector<std::array<float, 3>>& positions) {
  const double scale = kAngstromsPerNanometre / header.precision;
  const auto add = [&](const Triple& atom) {
    if (positions.size() == header.atoms) refuse_xtc();
    positions.push_back({static_cast<float>(atom[0] * scale), static_cast<float>(atom[1] * scale),
                         static_cast<float>(atom[2] * scale)});
  };
  int run = 0;
  for (int small = header.small_range; positions.size() < header.atoms;) {
    Triple atom = take_full_atom(header, stream);
    add(atom);
    // A set bit brings a new length for the runs, and says whether the range changes after this
    // one.
    int change = 0;
    if (stream.take(1) != 0) {
      const auto code = static_cast<int>(stream.take(5));
      run = code / 3;
      change = code % 3 - 1;
    }
    for (int i = 0; i < run; ++i) {
      if (small < kFirstSmallRange || small >= std::ssize(kSmallRanges)) refuse_xtc();
      const std::int64_t range = kSmallRanges[small];
      const Triple step = stream.take_triple(small, {range, range, range});
      for (int axis = 0; axis < 3; ++axis) atom[axis] += step[axis] - range / 2;
      add(atom);
      // The first two are stored in reverse, which puts water's oxygen between its hydrogens.
      if (i == 0) std::swap(positions.end()[-1], positions.end()[-2]);
    }
    small = std::clamp(small, -1000, 1000) + change;
  }
}

}  // namespace

bool scan_xtc(FileCursor& cursor, Frame& frame) {
  if (cursor.peek(1).empty()) return false;
  ByteReader file(cursor.peek(kLongestXtcHeader), std::endian::big);
  const XtcHeader header(file);
  frame.layout = Records::kXtc;
  frame.records = header.atoms;
  frame.cell = cell_of(header.cell);
  cursor.skip_binary_records(frame, file.used() + (header.bytes + 3) / 4 * 4);
  return true;
}

std::vector<std::array<float, 3>> read_xtc(const std::filesystem::path& path, const Frame& frame) {
  const std::string bytes = read_range(path, frame.body);
  ByteReader file(bytes, std::endian::big);
  const XtcHeader header(file);
  if (header.atoms != frame.records) refuse_xtc();
  std::vector<std::array<float, 3>> positions;
  positions.reserve(header.atoms);
  if (header.atoms > kMostPlainAtoms)
    unpack_xtc(header, BitReader(file.take_bytes(header.bytes)), positions);
  while (positions.size() < header.atoms) {
    for (float& each : positions.emplace_back())
      each = static_cast<float>(file.take<float>() * kAngstromsPerNanometre);
  }
  return positions;
}

}  // namespace mpitrace
