#include "master/report/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace mpitrace {
namespace {

constexpr double kBarInterval = 0.1;
// A log gets a line for each tenth of the work, but at most one a second and at least one a minute.
constexpr double kLineStep = 0.1;
constexpr double kShortestLineInterval = 1;
constexpr double kLongestLineInterval = 60;

std::string clock_time(double seconds) {
  const long rounded = std::lround(seconds);
  if (rounded < 3600) return fmt::format("{}:{:02}", rounded / 60, rounded % 60);
  return fmt::format("{}:{:02}:{:02}", rounded / 3600, rounded / 60 % 60, rounded % 60);
}

// `gained` is the fraction that this job has rendered, without the work that it resumed.
std::string status(double done, double gained, double seconds) {
  constexpr double kRounding = 1e-9;
  const std::string left = done == 1            ? clock_time(0)
                           : gained > kRounding ? clock_time(seconds * (1 - done) / gained)
                                                : "?";
  return fmt::format("{:3}%  {} elapsed, {} left", static_cast<int>(done * 100),
                     clock_time(seconds), left);
}

}  // namespace

Progress::Progress(ProgressStyle style, int columns)
    : style_(style), columns_(columns > 0 ? columns : 80) {
  if (style == ProgressStyle::kAuto)
    style_ = columns > 0 ? ProgressStyle::kBar : ProgressStyle::kLines;
}

std::string Progress::update(double done, double seconds) {
  if (first_done_ < 0) {
    first_done_ = shown_done_ = done;
    first_seconds_ = seconds;
    discounted_ = 0;
  }
  seconds -= first_seconds_;
  const double since = seconds - shown_at_;
  const bool line_due = since >= kLongestLineInterval ||
                        (since >= kShortestLineInterval && done >= shown_done_ + kLineStep);
  const bool due = done == 1 || (style_ == ProgressStyle::kBar ? since >= kBarInterval : line_due);
  if (style_ == ProgressStyle::kNone || !due) return "";
  shown_done_ = done;
  shown_at_ = seconds;
  const double gained = done - first_done_ - discounted_;
  if (style_ == ProgressStyle::kLines) return status(done, gained, seconds) + '\n';

  constexpr int kStatusWidth = 36;
  // The 4 is for two brackets, a space, and the last column, at which the line would wrap.
  const int width = std::clamp(columns_ - kStatusWidth - 4, 0, 50);
  const std::string filled(static_cast<std::size_t>(done * width), '#');
  const std::string line =
      fmt::format("[{:.<{}}] {:<{}}", filled, width, status(done, gained, seconds), kStatusWidth);
  line_open_ = done < 1;
  return '\r' + line.substr(0, columns_ - 1) + (line_open_ ? "" : "\n");
}

std::string Progress::interrupt() { return std::exchange(line_open_, false) ? "\n" : ""; }

}  // namespace mpitrace
