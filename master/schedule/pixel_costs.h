#pragma once

#include <algorithm>
#include <vector>

#include "common/image/strip_layout.h"
#include "common/protocol/messages.h"

namespace mpitrace {

// Estimates the seconds that one thread takes for a pixel: as a moving average, and along the probe
// strips. Every fourth strip in the last third of the batch's last picture is a probe. Probes are
// assigned early and predict the cost of the strips between them, so that the last blocks can all
// take the same time.
class PixelCosts {
 public:
  PixelCosts(StripLayout layout, bool has_probes)
      : layout_(layout),
        first_probe_(layout.count() -
                     (has_probes ? layout.per_frame() / 3 / kSpacing * kSpacing : 0)),
        bins_((layout.width + kBinWidth - 1) / kBinWidth),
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
    const Rect& task = traced.last_task;
    const int strip = layout_.strip_at(task.rows.first);
    if (!is_probe(strip)) return;
    for (int bin = task.left / kBinWidth; bin * kBinWidth < task.left + task.width; ++bin) {
      float& cost = probed_[bin_index(strip, bin)];
      cost = std::max(cost,
                      static_cast<float>(traced.last_task_s / static_cast<double>(task.pixels())));
    }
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
  static constexpr int kSpacing = 4;
  static constexpr int kBinWidth = 32;

  // Returns the index in probed_ of a column bin, in the nearest probe at or above `strip`.
  std::size_t bin_index(int strip, int bin) const {
    return (strip - first_probe_) / kSpacing * bins_ + bin;
  }

  StripLayout layout_;
  int first_probe_;
  std::size_t bins_;
  // The highest cost of a pixel in each bin of each probe strip, or 0 if none is known. A bin is
  // kBinWidth columns.
  std::vector<float> probed_;
  double recent_s_ = 0;
  double recent_pixels_ = 0;
};

}  // namespace mpitrace
