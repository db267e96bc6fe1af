#include "common/formats/particles/spacing_probes.h"

namespace mpitrace {
namespace {

constexpr float kNoNeighbour = std::numeric_limits<float>::max();

}  // namespace

void SpacingProbes::offer(const Probe& probe) {
  Probe* const end = probes_.data() + size_;
  Probe* const place = std::ranges::lower_bound(probes_.data(), end, probe.hash, {}, &Probe::hash);
  if (place != end && place->hash == probe.hash) {
    place->nearest_squared = std::min(place->nearest_squared, probe.nearest_squared);
  } else if (place != probes_.data() + probes_.size()) {
    size_ = std::min(size_ + 1, probes_.size());
    std::shift_right(place, probes_.data() + size_, 1);
    *place = probe;
  }
}

void SpacingProbes::sample(const RowSpan& rows) {
  for (std::size_t i = 0, count = rows.size(); i < count; ++i) {
    const std::uint64_t hash = hash_of_position(rows[i]);
    if (size_ < probes_.size() || hash < probes_.back().hash)
      offer({hash, position_in(rows[i]), kNoNeighbour});
  }
}

void SpacingProbes::find_neighbours(const RowSpan& rows) {
  PositionBlock::for_each(rows, {}, [&](const PositionBlock& block) {
    for (Probe& probe : std::span(probes_).first(size_)) {
      const Position& at = probe.position;
      const auto squared_distance = [&](auto x, auto y, auto z) {
        return (x - at[0]) * (x - at[0]) + (y - at[1]) * (y - at[1]) + (z - at[2]) * (z - at[2]);
      };
      const auto nearest = [&](int axis) {
        return std::clamp(at[axis], block.box.low[axis], block.box.high[axis]);
      };
      if (squared_distance(nearest(0), nearest(1), nearest(2)) >= probe.nearest_squared) continue;
      const float found = -block.greatest([&](auto x, auto y, auto z) {
        const PositionBlock::Lanes squared = squared_distance(x, y, z);
        return squared > 0 ? -squared : -kNoNeighbour;
      });
      probe.nearest_squared = std::min(probe.nearest_squared, found);
    }
  });
}

void SpacingProbes::add(const SpacingProbes& other) {
  for (const Probe& probe : std::span(other.probes_).first(other.size_)) offer(probe);
}

double SpacingProbes::spacing() const {
  std::vector<Probe> sorted(probes_.begin(), probes_.begin() + size_);
  std::ranges::sort(sorted, {}, &Probe::nearest_squared);
  const float squared = sorted.empty() ? kNoNeighbour : sorted[size_ / 2].nearest_squared;
  return squared == kNoNeighbour ? 0 : std::sqrt(squared);
}

Box SpacingProbes::core() const {
  const auto corner = [&](std::size_t rank) {
    const auto along = [&](int axis) {
      std::vector<double> values(std::max<std::size_t>(size_, 1));
      for (std::size_t i = 0; i < size_; ++i) values[i] = probes_[i].position[axis] + 0.0;
      std::ranges::sort(values);
      return values[rank];
    };
    return Vec3{along(0), along(1), along(2)};
  };
  return {corner(size_ / 4), corner(3 * size_ / 4)};
}

}  // namespace mpitrace
