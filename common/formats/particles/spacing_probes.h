#pragma once

#include "common/formats/particles/position_block.h"
#include "common/math/box.h"

namespace mpitrace {

// Estimates the distance between neighbours from a small sample of positions, those with the least
// hashes. It takes two passes over the rows, whose order and division do not change the result.
class SpacingProbes {
 public:
  // These are the first pass and the second.
  void sample(const RowSpan& rows);
  void find_neighbours(const RowSpan& rows);
  // Takes in the same pass over other rows.
  void add(const SpacingProbes& other);

  // Returns the median distance to the nearest neighbour, or 0 if no two positions differ.
  double spacing() const;
  // Returns the box between the sample's quartiles.
  Box core() const;

 private:
  struct Probe {
    std::uint64_t hash;
    Position position;
    float nearest_squared;
  };

  void offer(const Probe& probe);

  // The probes are sorted by their hashes.
  std::array<Probe, 47> probes_{};
  std::size_t size_ = 0;
};

}  // namespace mpitrace
