#pragma once

#include <array>
#include <cstdint>

#include "common/base/auto_toggle.h"
#include "common/base/names.h"
#include "common/image/encoding.h"

namespace mpitrace {

// kDynamic assigns the next rows to whichever rank asks. kCyclic assigns blocks round-robin, and
// kStatic gives each rank one contiguous range of rows.
enum class ScheduleKind : std::uint8_t { kDynamic, kCyclic, kStatic };
template <>
inline constexpr std::array kNames<ScheduleKind> = {"dynamic", "cyclic", "static"};

struct SchedulePlan {
  ScheduleKind kind = ScheduleKind::kDynamic;
  // The height of a block. With 0, the schedule chooses.
  int block_rows = 0;
};

// With more ranks, the one that deals blocks adds little by rendering, and keeps the others
// waiting.
inline constexpr int kMaxRanksForARenderingDealer = 32;

// Returns whether the master, or a leader, renders too, given the ranks of its job or team.
inline bool should_dealer_render(AutoToggle asked, std::size_t ranks) {
  if (asked == AutoToggle::kAuto) return ranks <= kMaxRanksForARenderingDealer;
  return asked == AutoToggle::kOn || ranks == 1;
}

// Returns the greatest strip height, a power of two up to kEfficientRows, that divides the plan's
// block height. Without a block height, a static or cyclic plan must leave each rank several
// strips. The result is never below `alignment`, which is strip_alignment().
inline int choose_strip_rows(SchedulePlan plan, int alignment, int height, int ranks) {
  constexpr int kMinStripsPerRank = 8;
  int rows = kEfficientRows;
  const bool fixed_shares = plan.kind != ScheduleKind::kDynamic && plan.block_rows == 0;
  while (rows > 1 && (plan.block_rows % rows != 0 ||
                      (fixed_shares && height / rows < kMinStripsPerRank * ranks))) {
    rows /= 2;
  }
  return std::max(rows, alignment);
}

}  // namespace mpitrace
