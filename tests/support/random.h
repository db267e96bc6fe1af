#pragma once

#include <random>

#include "common/math/vec3.h"

namespace mpitrace {

// Random numbers from a seed, so that a failure repeats.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  int integer(int least, int most) { return std::uniform_int_distribution(least, most)(engine_); }
  Vec3 within(double reach) {
    return {between(-reach, reach), between(-reach, reach), between(-reach, reach)};
  }
  Vec3 direction() { return unit(within(1)); }

 private:
  std::mt19937 engine_;
};

}  // namespace mpitrace
