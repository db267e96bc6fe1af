#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "common/image/strip_layout.h"
#include "common/protocol/messages.h"

namespace mpitrace {

// Estimates the seconds that one thread takes for a pixel: as a moving average, by column, and
// along the probe strips. Every fourth strip in the last third of the batch's last picture is a
// probe. Probes are assigned early and predict the cost of the strips between them, so that the
// last blocks can all take the same time.
class PixelCosts {
 public:
  PixelCosts(StripLayout layout, bool has_probes)
      : layout_(layout),
        first_probe_(layout.count() -
                     (has_probes ? layout.per_frame() / 3 / kSpacing * kSpacing : 0)),
        bins_((layout.width + kBinWidth - 1) / kBinWidth),
        latest_(bins_),
        probed_(static_cast<std::size_t>(layout.count() - first_probe_) / kSpacing * bins_) {}

  // Returns the first probe strip, or the number of strips if there are no probes.
  int first_probe() const { return first_probe_; }
  bool is_probe(int strip) const {
    return strip >= first_probe_ && (strip - first_probe_) % kSpacing == 0;
  }

  // Adds a rank's report. The exponential moving average covers about `span` reports.
  void note(const TraceStats& traced, int span) {
    if (traced.pixels == 0) return;
    const double decay = 1 - 1.0 / span;
    recent_s_ = recent_s_ * decay + traced.seconds;
    recent_pixels_ = recent_pixels_ * decay + static_cast<double>(traced.pixels);
    all_s_ += traced.seconds;
    all_pixels_ += static_cast<double>(traced.pixels);
    const Rect& task = traced.last_task;
    const int strip = layout_.strip_at(task.rows.first);
    const auto cost = static_cast<float>(traced.last_task_s / static_cast<double>(task.pixels()));
    for (int bin = task.left / kBinWidth; bin * kBinWidth < task.left + task.width; ++bin) {
      latest_[bin] = std::max(latest_[bin], {strip, cost});
      if (is_probe(strip))
        probed_[bin_index(strip, bin)] = std::max(probed_[bin_index(strip, bin)], cost);
    }
  }

  // Returns the seconds that one thread would take for all the reported pixels, and `more`.
  double total_s(std::int64_t more) const {
    return all_pixels_ == 0 ? 0 : all_s_ * (1 + static_cast<double>(more) / all_pixels_);
  }

  // These return the latest cost of a pixel in the cheapest columns, and in the most expensive.
  double least() const { return std::ranges::min(latest_, {}, &Report::second).second; }
  double greatest() const { return std::ranges::max(latest_, {}, &Report::second).second; }

  // Returns how many pixels from the front of `rect`, strip by strip, take a thread about
  // `seconds`. A column is taken to cost what it last did, or what its neighbours did, since
  // outlines slant.
  std::int64_t pixels_within(const Rect& rect, double seconds) const {
    const int rows = std::min(rect.rows.count, layout_.strip_rows);
    double spent = 0;
    for (int left = rect.left; left < rect.left + rect.width;) {
      const std::size_t bin = left / kBinWidth;
      const int columns = std::min(kBinWidth - left % kBinWidth, rect.left + rect.width - left);
      const double cost = std::max({latest_[bin > 0 ? bin - 1 : 0].second, latest_[bin].second,
                                    latest_[std::min(bin + 1, bins_ - 1)].second});
      if (spent + cost * columns * rows > seconds)
        return (left - rect.left) * rows + static_cast<std::int64_t>((seconds - spent) / cost);
      spent += cost * columns * rows;
      left += columns;
    }
    if (spent == 0 || rect.left > 0) return std::numeric_limits<std::int64_t>::max();
    return static_cast<std::int64_t>(std::min(seconds / spent, 1e6) * rect.width * rows);
  }

  // Returns the mean seconds for a pixel, or 0 before the first report.
  double mean() const { return recent_pixels_ == 0 ? 0 : recent_s_ / recent_pixels_; }

  // Returns how many columns from the left of `part`, which lies in one strip, cost as much as
  // `columns` columns of mean cost. The count goes up in multiples of `step`, to about twice
  // `columns` at most. A column takes the higher cost of the probes above and below it.
  int columns_of_equal_cost(const Rect& part, int columns, int step) const {
    const int strip = layout_.strip_at(part.rows.first);
    if (strip < first_probe_ || is_probe(strip) || mean() == 0) return columns;
    int taken = 0;
    for (double mean_pixels = 0;
         mean_pixels + step / 2.0 < columns && taken < std::min(part.width, 2 * columns);
         taken += step) {
      const std::size_t above = bin_index(strip, (part.left + taken) / kBinWidth);
      const float cost =
          std::max(probed_[above], above + bins_ < probed_.size() ? probed_[above + bins_] : 0);
      mean_pixels += step * (cost == 0 ? 1 : cost / mean());
    }
    return taken;
  }

 private:
  using Report = std::pair<int, float>;

  static constexpr int kSpacing = 4;
  static constexpr int kBinWidth = 32;

  // Returns the index in probed_ of a column bin, in the nearest probe at or above `strip`.
  std::size_t bin_index(int strip, int bin) const {
    return (strip - first_probe_) / kSpacing * bins_ + bin;
  }

  StripLayout layout_;
  int first_probe_;
  std::size_t bins_;
  // For each bin, the lowest strip that has been reported, and the highest cost of a pixel there.
  std::vector<Report> latest_;
  // The highest cost of a pixel in each bin of each probe strip, or 0 if none is known. A bin is
  // kBinWidth columns.
  std::vector<float> probed_;
  double all_s_ = 0;
  double all_pixels_ = 0;
  double recent_s_ = 0;
  double recent_pixels_ = 0;
};

}  // namespace mpitrace
