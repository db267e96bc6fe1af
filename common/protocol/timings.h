#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/brick_counts.h"
#include "common/base/platform.h"
#include "common/base/process.h"
#include "common/base/ray_counts.h"
#include "common/protocol/batch.h"

namespace mpitrace {

// What some pixels have cost a rank. The seconds are means over its threads.
struct WorkStats {
  std::uint64_t pixels = 0;
  RayCounts rays;
  double busy_s = 0;
  double encode_s = 0;
  BrickCounts bricks{};

  WorkStats& operator+=(const WorkStats& other) {
    pixels += other.pixels;
    rays += other.rays;
    busy_s += other.busy_s;
    encode_s += other.encode_s;
    bricks += other.bricks;
    return *this;
  }
};

// The time that one thread spent on a task, or on compressing a strip.
struct TimelineEvent {
  static constexpr int kEncoding = -1;

  int rank = 0;
  int thread = 0;
  // This counts the rank's blocks from 0, or is kEncoding.
  int block = kEncoding;
  Rect rect;
  double start_s = 0;
  double seconds = 0;
};

// What each rank has spent on some pixels. The log travels with them, so that only work which
// reaches the picture is counted.
struct WorkLog {
  struct RankStats {
    int rank = 0;
    WorkStats stats;
  };

  std::vector<RankStats> by_rank;
  std::vector<TimelineEvent> events;

  WorkStats& of_rank(int rank) {
    if (by_rank.empty() || by_rank.back().rank != rank) by_rank.push_back({rank, {}});
    return by_rank.back().stats;
  }

  WorkLog& operator+=(const WorkLog& other) {
    by_rank.insert(by_rank.end(), other.by_rank.begin(), other.by_rank.end());
    events.insert(events.end(), other.events.begin(), other.events.end());
    return *this;
  }
};

// What a rank's process used.
struct ResourceUsage {
  // Both are processor time: `cpu_s` since the rank was first ready to trace, and `process_cpu_s`
  // since its process started.
  double cpu_s = 0;
  double process_cpu_s = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t peak_rss_bytes = 0;
};

// What a rank renders with.
struct RankConfig {
  std::string host;
  int threads = 0;
  Isa isa = Isa::kAuto;
  bool shares_scene = false;
  // This counts the cores that any rank of the node is bound to.
  int bound_cores = 1;
  // The node is known by its first rank.
  int node = 0;
};

}  // namespace mpitrace
