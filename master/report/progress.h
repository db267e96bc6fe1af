#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "common/base/names.h"

namespace mpitrace {

enum class ProgressStyle : std::uint8_t { kAuto, kBar, kLines, kNone };
template <>
inline constexpr std::array kNames<ProgressStyle> = {"auto", "bar", "lines", "none"};

// Says what to print as a render goes on. Times are seconds from any moment.
class Progress {
 public:
  // `columns` is 0 where the output is not a terminal.
  Progress(ProgressStyle style, int columns);

  // Mostly empty. `done` runs from 0 to 1, and reaches 1 once.
  std::string update(double done, double seconds);

  // Ends a bar that is unfinished, so that a message can follow.
  std::string interrupt();

 private:
  ProgressStyle style_;
  int columns_;
  // At the first call, which a resumed render makes with some done.
  double first_done_ = -1;
  double first_seconds_ = 0;
  double shown_done_ = 0;
  double shown_at_ = 0;
  bool line_open_ = false;
};

}  // namespace mpitrace
