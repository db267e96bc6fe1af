#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "common/base/names.h"

namespace mpitrace {

enum class ProgressStyle : std::uint8_t { kAuto, kBar, kLines, kNone };
template <>
inline constexpr std::array kNames<ProgressStyle> = {"auto", "bar", "lines", "none"};

// Formats a render's progress, as a bar or as log lines. Times are seconds from any origin.
class Progress {
 public:
  // `columns` is 0 where the output is not a terminal.
  Progress(ProgressStyle style, int columns);

  // Returns the text to print, which is empty unless an update is due. The fraction `done` runs
  // from 0 to 1, and must reach 1 only once.
  std::string update(double done, double seconds);

  // Leaves a fraction that was found finished out of the estimate of the time left.
  void discount(double fraction) { discounted_ += fraction; }

  // Returns the newline that ends an unfinished bar, so that a message can follow.
  std::string interrupt();

 private:
  ProgressStyle style_;
  int columns_;
  // The arguments of the first update(). A resumed render starts with `done` above 0.
  double first_done_ = -1;
  double first_seconds_ = 0;
  double discounted_ = 0;
  double shown_done_ = 0;
  double shown_at_ = 0;
  bool line_open_ = false;
};

}  // namespace mpitrace
