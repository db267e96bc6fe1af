#pragma once

#include <string>
#include <vector>

#include "common/math/box.h"
#include "common/scene/particles/style.h"

// What a rank must know of a packed file to load its bricks. docs/packed-files.md has the format.
namespace mpitrace {

static_assert(std::endian::native == std::endian::little, "packed files are read as they lie");

inline constexpr std::uint32_t kMaxBrickParticles = 1U << 16U;

// A brick's particles are in the order of a k-d tree. This returns how many of a node's `count`,
// which is more than one, are in its first child. Leaves of 16, 8 or 4 particles then come out
// full.
constexpr std::uint32_t kd_split(std::uint32_t count) {
  constexpr std::uint32_t kLargestLeaf = 16;
  if (count <= kLargestLeaf) return std::bit_ceil(count) / 2;
  return (count + 2 * kLargestLeaf - 1) / (2 * kLargestLeaf) * kLargestLeaf;
}

struct PackedBrick {
  std::uint64_t offset = 0;
  std::uint64_t checksum = 0;
  std::uint64_t particles = 0;
};

// A packed file, and the style in which it is shown.
struct PackedFile {
  // The path is absolute.
  std::string path;
  std::uint32_t columns = kPositionColumns;
  ParticleStyle style;
};

// An open packed file. Threads may read at once. Failures throw InputError, and name the file.
class BrickReader {
 public:
  BrickReader(std::string path, std::size_t columns);
  ~BrickReader();
  BrickReader(const BrickReader&) = delete;
  BrickReader& operator=(const BrickReader&) = delete;

  // Returns the brick's rows, which it reads into `buffer` and checks against their checksum.
  RowSpan read(const PackedBrick& brick, RowValues& buffer) const;

 private:
  std::string path_;
  std::size_t columns_;
  int descriptor_;
};

}  // namespace mpitrace
