#pragma once

#include <cstdint>
#include <string>

#include "common/protocol/job.h"

namespace mpitrace {

struct RayCounts {
  std::uint64_t eye = 0;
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

// What some blocks cost. The seconds are means over the rank's threads.
struct Effort {
  std::uint64_t blocks = 0;
  std::uint64_t pixels = 0;
  RayCounts rays;
  double busy_s = 0;
  double encode_s = 0;

  Effort& operator+=(const Effort& other) {
    blocks += other.blocks;
    pixels += other.pixels;
    rays += other.rays;
    busy_s += other.busy_s;
    encode_s += other.encode_s;
    return *this;
  }
};

// What a rank's process used, from its start.
struct Usage {
  double cpu_s = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t peak_rss_bytes = 0;
};

// What a rank renders with.
struct Equipment {
  std::string host;
  int threads = 0;
  Isa isa = Isa::kAuto;
};

}  // namespace mpitrace
