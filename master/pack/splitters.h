#pragma once

#include "common/formats/particles/position_block.h"

namespace mpitrace {

// Divides space into buckets with about equal numbers of particles, as the splitters of a sample
// sort do. It is a k-d tree over a sample that is drawn by hash, so it depends on the particles
// alone: not on their order, and not on the ranks.
class Splitters {
 public:
  // Some of a frame's positions.
  struct Sample {
    // `count` is about the number of the frame's particles.
    void draw(const RowSpan& rows, std::uint64_t count);
    void add(const Sample& other);

    std::vector<Position> positions;
  };

  Splitters(Sample sample, std::uint64_t count);

  std::size_t buckets() const { return std::size_t{1} << depth_; }
  std::uint32_t bucket_of(const Value* row) const;
  std::vector<std::uint32_t> buckets_of(const RowSpan& rows) const;

 private:
  struct Plane {
    std::uint32_t axis = 0;
    // Lesser coordinates go to the first child.
    float value = 0;
  };

  void split(std::size_t node, std::span<Position> positions);
  std::uint32_t child_of(std::uint32_t node, const Value* row) const {
    return 2 * node + (real_of(row[planes_[node].axis]) < planes_[node].value ? 0 : 1);
  }

  int depth_;
  // Node 1 is the root, and node i has the children 2i and 2i + 1.
  std::vector<Plane> planes_;
};

// Returns the axis along which the positions spread the most.
int widest_axis(const auto& items, const auto& position_of_item) {
  Position low = position_of_item(items[0]);
  Position high = low;
  for (const auto& item : items) {
    const Position& at = position_of_item(item);
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], at[axis]);
      high[axis] = std::max(high[axis], at[axis]);
    }
  }
  return std::max({0, 1, 2}, [&](int a, int b) { return high[a] - low[a] < high[b] - low[b]; });
}

}  // namespace mpitrace
