#pragma once

#include <array>
#include <string>

#include "master/report/run_record.h"

namespace mpitrace {

// kAuto gives every rank a row up to 64 ranks, and only the notable ones beyond.
enum class RankTable : std::uint8_t { kAuto, kAll, kNone };
template <>
inline constexpr std::array kNames<RankTable> = {"auto", "all", "none"};

// The per-rank table and the totals, as printed at the end of a run.
std::string summary_text(const RunRecord& run, RankTable table);

}  // namespace mpitrace
