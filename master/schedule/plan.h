#pragma once

#include <array>
#include <cstdint>

#include "common/base/names.h"
#include "common/image/encoding.h"

namespace mpitrace {

// kDynamic deals the next rows to whoever asks. kCyclic gives the ranks blocks in turn, and
// kStatic gives each one stretch of the picture.
enum class ScheduleKind : std::uint8_t { kDynamic, kCyclic, kStatic };
template <>
inline constexpr std::array kNames<ScheduleKind> = {"dynamic", "cyclic", "static"};

struct SchedulePlan {
  ScheduleKind kind = ScheduleKind::kDynamic;
  // 0 leaves it to the schedule.
  int block_rows = 0;
};

struct RankThreads {
  int rank = 0;
  int threads = 1;
};

// The highest strips that the plan's blocks need not cut. `alignment` is strip_alignment().
inline int choose_strip_rows(SchedulePlan plan, int alignment, int height, int ranks) {
  constexpr int kMinStripsEach = 8;
  int rows = kEfficientRows;
  const bool fixed_shares = plan.kind != ScheduleKind::kDynamic && plan.block_rows == 0;
  while (rows > 1 && (plan.block_rows % rows != 0 ||
                      (fixed_shares && height / rows < kMinStripsEach * ranks))) {
    rows /= 2;
  }
  return std::max(rows, alignment);
}

}  // namespace mpitrace
