#pragma once

#include <cstdint>

namespace mpitrace {

// How many rays of each kind were traced.
struct RayCounts {
  std::uint64_t eye = 0;
  // This counts the eye rays that hit a shape, so total() leaves it out.
  std::uint64_t eye_hits = 0;
  std::uint64_t reflect = 0;
  std::uint64_t refract = 0;
  std::uint64_t shadow = 0;

  std::uint64_t total() const { return eye + reflect + refract + shadow; }

  RayCounts& operator+=(const RayCounts& other) {
    eye += other.eye;
    eye_hits += other.eye_hits;
    reflect += other.reflect;
    refract += other.refract;
    shadow += other.shadow;
    return *this;
  }
};

}  // namespace mpitrace
