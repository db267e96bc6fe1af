#pragma once

#include <array>
#include <string>

#include "master/report/run_record.h"

namespace mpitrace {

enum class TimingsFormat : std::uint8_t { kJson, kCsv };
template <>
inline constexpr std::array kNames<TimingsFormat> = {"json", "csv"};

// Returns the contents of a --timings file, which docs/timings.md describes.
std::string timings_text(const RunRecord& run, TimingsFormat format);

}  // namespace mpitrace
