#include "common/formats/particles/outline.h"

namespace mpitrace {
namespace {

struct OutlineDirection {
  std::size_t index;
  Position along;

  // Rounding is monotonic, so the value at a box's corner bounds those within it exactly.
  auto dot(const auto& x, const auto& y, const auto& z) const {
    return x * along[0] + y * along[1] + z * along[2];
  }
  float support(const PositionBox& box) const {
    const auto end = [&](int axis) { return along[axis] > 0 ? box.high[axis] : box.low[axis]; };
    return dot(end(0), end(1), end(2));
  }
};

constexpr std::array<OutlineDirection, 98> kOutlineDirections = [] {
  std::array<OutlineDirection, 98> directions{};
  for (int index = 0, count = 0; index < 125; ++index) {
    const std::array steps{index / 25 - 2, index / 5 % 5 - 2, index % 5 - 2};
    if (std::ranges::min(steps) > -2 && std::ranges::max(steps) < 2) continue;
    directions[count++] = {static_cast<std::size_t>(index),
                           {1.0F * steps[0], 1.0F * steps[1], 1.0F * steps[2]}};
  }
  return directions;
}();

}  // namespace

void Outline::add(const RowSpan& rows, std::span<const std::uint8_t> flags) {
  PositionBlock::for_each(rows, flags, [&](const PositionBlock& block) {
    for (const OutlineDirection& direction : kOutlineDirections) {
      float& support = supports[direction.index];
      if (direction.support(block.box) <= support) continue;
      // Adding zero turns a negative zero into a positive one.
      support = std::max(support, 0.0F + block.greatest([&](auto x, auto y, auto z) {
        return direction.dot(x, y, z);
      }));
    }
  });
}

void Outline::add(const Outline& other) {
  for (std::size_t i = 0; i < supports.size(); ++i)
    supports[i] = std::max(supports[i], other.supports[i]);
}

void Outline::shift(Vec3 offset) {
  if (empty()) return;
  for (const OutlineDirection& direction : kOutlineDirections)
    supports[direction.index] += static_cast<float>(direction.dot(offset.x, offset.y, offset.z));
}

bool Outline::may_grow_by(const PositionBox& box) const {
  return std::ranges::any_of(kOutlineDirections, [&](const OutlineDirection& direction) {
    return direction.support(box) > supports[direction.index];
  });
}

bool Outline::is_whole() const {
  return std::ranges::all_of(kOutlineDirections, [&](const OutlineDirection& direction) {
    return (supports[direction.index] == std::numeric_limits<float>::lowest()) == empty();
  });
}

// A support function is convex, so interpolating between its samples can only overestimate it.
double Outline::reach(Vec3 direction) const {
  const double scale = max_abs(direction) / 2;
  const Vec3 at = direction / scale + Vec3{2, 2, 2};
  double sum = 0;
  for (unsigned corner = 0; corner < 8; ++corner) {
    double weight = 1;
    std::size_t index = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double below = std::clamp(std::floor(at[axis]), 0.0, 3.0);
      const unsigned is_above = corner >> axis & 1U;
      weight *= is_above != 0 ? at[axis] - below : 1 - (at[axis] - below);
      index = 5 * index + static_cast<std::size_t>(below) + is_above;
    }
    if (weight > 0) sum += weight * supports[index];
  }
  return sum * scale;
}

}  // namespace mpitrace
