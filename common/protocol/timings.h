#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/platform.h"
#include "common/base/process.h"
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

// What some pixels cost a rank. The seconds are means over its threads.
struct Effort {
  std::uint64_t pixels = 0;
  RayCounts rays;
  double busy_s = 0;
  double encode_s = 0;

  Effort& operator+=(const Effort& other) {
    pixels += other.pixels;
    rays += other.rays;
    busy_s += other.busy_s;
    encode_s += other.encode_s;
    return *this;
  }
};

// A thread's time on a patch of a block, or on compressing a strip.
struct Span {
  static constexpr int kEncoding = -1;

  int rank = 0;
  int thread = 0;
  // Counts the rank's blocks.
  int block = kEncoding;
  Rect rect;
  double start_s = 0;
  double seconds = 0;
};

// Travels with pixels, so that only work which reaches the picture is counted.
struct Work {
  struct Credit {
    int rank = 0;
    Effort effort;
  };

  std::vector<Credit> credits;
  std::vector<Span> spans;

  Effort& credit(int rank) {
    if (credits.empty() || credits.back().rank != rank) credits.push_back({rank, {}});
    return credits.back().effort;
  }

  Work& operator+=(const Work& other) {
    credits.insert(credits.end(), other.credits.begin(), other.credits.end());
    spans.insert(spans.end(), other.spans.begin(), other.spans.end());
    return *this;
  }
};

// What a rank's process used.
struct Usage {
  // Since it was ready to trace, and since it started.
  double cpu_s = 0;
  double process_cpu_s = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t peak_rss_bytes = 0;
};

inline Usage measure_usage(double ready_cpu_s, std::uint64_t bytes_sent) {
  // Simulated ranks have no process of their own.
  if (is_simulated()) return {0, 0, bytes_sent, 0};
  const double cpu_s = process_cpu_seconds();
  return {cpu_s - ready_cpu_s, cpu_s, bytes_sent, peak_resident_bytes()};
}

// What a rank renders with.
struct Equipment {
  std::string host;
  int threads = 0;
  Isa isa = Isa::kAuto;
  bool shares_scene = false;
  // Those that any rank of its node is bound to.
  int bound_cores = 1;
};

}  // namespace mpitrace
