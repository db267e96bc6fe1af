#pragma once

#include <limits>

#include "common/math/vec3.h"

namespace mpitrace {

// An axis-aligned box.
struct Box {
  Vec3 low;
  Vec3 high;

  static Box around(Vec3 centre, Vec3 half_extent) {
    return {centre - half_extent, centre + half_extent};
  }

  // Merging this box with another gives that one.
  static Box empty() {
    constexpr double kFar = std::numeric_limits<double>::infinity();
    return {{kFar, kFar, kFar}, {-kFar, -kFar, -kFar}};
  }

  Vec3 centre() const { return (low + high) * 0.5; }
  Vec3 size() const { return high - low; }
};

inline Box merge(const Box& a, const Box& b) { return {min(a.low, b.low), max(a.high, b.high)}; }

}  // namespace mpitrace
