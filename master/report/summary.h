#pragma once

#include <array>
#include <string>

#include "master/report/run_record.h"

namespace mpitrace {

// kAuto gives every rank a row up to 64 ranks. Beyond that, it shows only the master and the most
// and least busy workers.
enum class RankTable : std::uint8_t { kAuto, kAll, kNone };
template <>
inline constexpr std::array kNames<RankTable> = {"auto", "all", "none"};

// Returns the per-rank table and the totals, as printed at the end of a run.
std::string summary_text(const RunRecord& run, RankTable table);

}  // namespace mpitrace
