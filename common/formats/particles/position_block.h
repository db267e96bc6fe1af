#pragma once

#include <array>

#include "common/scene/particles/rows.h"

namespace mpitrace {

using Position = std::array<float, 3>;

inline Position position_in(const Value* row) {
  return {real_of(row[0]), real_of(row[1]), real_of(row[2])};
}

inline Position position_of(Vec3 point) {
  return {static_cast<float>(point.x), static_cast<float>(point.y), static_cast<float>(point.z)};
}

// Returns a hash by which particles are sampled, whatever their order.
inline std::uint64_t hash_of_position(const Value* row) {
  // These are the multipliers of Steele, Lea and Flood's SplitMix.
  std::uint64_t hash = (std::uint64_t{row[0]} << 32U | row[1]) * 0x9e3779b97f4a7c15U;
  hash = (hash ^ hash >> 30U ^ row[2]) * 0xbf58476d1ce4e5b9U;
  hash = (hash ^ hash >> 27U) * 0x94d049bb133111ebU;
  return hash ^ hash >> 31U;
}

struct PositionBox {
  Position low;
  Position high;
};

// Some positions, laid out for SIMD, with a box by which a search can pass them over.
class PositionBlock {
 public:
  using Lanes = float __attribute__((vector_size(16)));

  // Calls visit(block) for all the rows whose flag is set, or for all if there are no flags.
  static void for_each(const RowSpan& rows, std::span<const std::uint8_t> flags,
                       const auto& visit) {
    PositionBlock block;
    for (std::size_t next = 0, count = rows.size(); next < count;) {
      std::size_t size = 0;
      for (; next < count && size < kSize; ++next) {
        for (int axis = 0; axis < 3; ++axis)
          block.axes_[axis][size / kLanes][size % kLanes] = real_of(rows[next][axis]);
        size += flags.empty() ? 1 : flags[next];
      }
      if (size == 0) return;
      block.finish(size);
      visit(block);
    }
  }

  // Returns the greatest of value(x, y, z).
  float greatest(const auto& value) const {
    // Two maxima make two short chains of dependent instructions.
    Lanes even = value(axes_[0][0], axes_[1][0], axes_[2][0]);
    Lanes odd = even;
    for (std::size_t i = 0; i < kSize / kLanes; i += 2) {
      const Lanes first = value(axes_[0][i], axes_[1][i], axes_[2][i]);
      const Lanes second = value(axes_[0][i + 1], axes_[1][i + 1], axes_[2][i + 1]);
      even = even > first ? even : first;
      odd = odd > second ? odd : second;
    }
    even = even > odd ? even : odd;
    return std::max({even[0], even[1], even[2], even[3]});
  }

  PositionBox box{};

 private:
  static constexpr std::size_t kLanes = 4;
  static constexpr std::size_t kSize = 128;

  // Copies of the first position fill the block up.
  void finish(std::size_t size) {
    for (auto& values : axes_) {
      for (std::size_t i = size; i < kSize; ++i) values[i / kLanes][i % kLanes] = values[0][0];
    }
    for (int axis = 0; axis < 3; ++axis) {
      const auto along = [axis](Lanes x, Lanes y, Lanes z) {
        return axis == 0 ? x : axis == 1 ? y : z;
      };
      box.high[axis] = greatest(along);
      box.low[axis] = -greatest([&](Lanes x, Lanes y, Lanes z) { return -along(x, y, z); });
    }
  }

  std::array<std::array<Lanes, kSize / kLanes>, 3> axes_{};
};

}  // namespace mpitrace
