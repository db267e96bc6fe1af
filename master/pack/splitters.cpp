#include "master/pack/splitters.h"

#include <functional>

namespace mpitrace {
namespace {

// Small buckets share the work out evenly, but every rank builds the whole tree. So they start at a
// few bricks each, and grow once they are many.
int splitter_depth(std::uint64_t count) {
  constexpr std::uint64_t kLeastInABucket = 6000;
  constexpr std::uint64_t kMostInABucket = 1U << 18U;
  constexpr int kUsualDepth = 15;
  const auto depth_for = [&](std::uint64_t size) {
    return static_cast<int>(std::bit_width(count / size / 2));
  };
  return std::min(depth_for(kLeastInABucket), std::max(kUsualDepth, depth_for(kMostInABucket)));
}

}  // namespace

void Splitters::Sample::draw(const RowSpan& rows, std::uint64_t count) {
  constexpr std::uint64_t kSamplesOfABucket = 6;
  const int depth = splitter_depth(count);
  if (depth == 0) return;
  const std::uint64_t threshold = UINT64_MAX / count * (kSamplesOfABucket << depth);
  for (std::size_t i = 0, size = rows.size(); i < size; ++i) {
    if (hash_of_position(rows[i]) < threshold) positions.push_back(position_in(rows[i]));
  }
}

void Splitters::Sample::add(const Sample& other) {
  positions.insert(positions.end(), other.positions.begin(), other.positions.end());
}

Splitters::Splitters(Sample sample, std::uint64_t count)
    : depth_(splitter_depth(count)), planes_(buckets()) {
  split(1, sample.positions);
}

void Splitters::split(std::size_t node, std::span<Position> positions) {
  if (node >= planes_.size() || positions.empty()) return;
  const int axis = widest_axis(positions, std::identity());
  const auto along = [axis](const Position& position) { return position[axis]; };
  const auto middle = positions.begin() + std::ssize(positions) / 2;
  std::ranges::nth_element(positions, middle, {}, along);

  // A crystal has many particles in the median's plane. They all go to the side that has fewer.
  float value = along(*middle);
  const auto is_below = [&](const Position& position) { return along(position) < value; };
  auto cut = std::partition(positions.begin(), middle, is_below);
  const auto past_ties = std::partition(middle, positions.end(),
                                        [&](const Position& at) { return along(at) == value; });
  if (cut - positions.begin() < positions.end() - past_ties) {
    value = std::nextafter(value, HUGE_VALF);
    cut = past_ties;
  }
  planes_[node] = {static_cast<std::uint32_t>(axis), value};
  split(2 * node, {positions.begin(), cut});
  split(2 * node + 1, {cut, positions.end()});
}

std::uint32_t Splitters::bucket_of(const Value* row) const {
  std::uint32_t node = 1;
  for (int level = 0; level < depth_; ++level) node = child_of(node, row);
  return node - buckets();
}

std::vector<std::uint32_t> Splitters::buckets_of(const RowSpan& rows) const {
  // The rows of a batch descend side by side, so that their loads overlap.
  constexpr std::size_t kBatch = 256;
  std::vector<std::uint32_t> nodes(rows.size(), 1);
  for (std::size_t first = 0; first < nodes.size(); first += kBatch) {
    const std::size_t end = std::min(nodes.size(), first + kBatch);
    for (int level = 0; level < depth_; ++level) {
      for (std::size_t i = first; i < end; ++i) nodes[i] = child_of(nodes[i], rows[i]);
    }
  }
  for (std::uint32_t& node : nodes) node -= buckets();
  return nodes;
}

}  // namespace mpitrace
