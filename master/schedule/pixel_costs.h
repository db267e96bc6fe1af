#pragma once

#include <algorithm>
#include <vector>

#include "common/image/strip_layout.h"
#include "common/protocol/messages.h"

namespace mpitrace {

// What pixels cost one thread: lately, and along the scouts. Those are every few strips of the
// picture's end. Dealt early, they tell what the strips between them will cost, so that the very
// last blocks can all take the same time.
class PixelCosts {
 public:
  PixelCosts(StripLayout layout, bool has_probes)
      : layout_(layout),
        first_probe_(layout.count() -
                     (has_probes ? layout.per_frame() / 3 / kSpacing * kSpacing : 0)),
        bins_((layout.width + kBinWidth - 1) / kBinWidth),
        probed_(static_cast<std::size_t>(layout.count() - first_probe_) / kSpacing * bins_) {}

  // The number of strips, if there are no scouts.
  int first_probe() const { return first_probe_; }
  bool is_probe(int strip) const {
    return strip >= first_probe_ && (strip - first_probe_) % kSpacing == 0;
  }

  // The mean remembers about `memory` reports.
  void note(const TraceStats& traced, int memory) {
    if (traced.pixels == 0) return;
    const double kept = 1 - 1.0 / memory;
    recent_s_ = recent_s_ * kept + traced.seconds;
    recent_pixels_ = recent_pixels_ * kept + static_cast<double>(traced.pixels);
    const Rect& task = traced.last_task;
    const int strip = layout_.strip_at(task.rows.first);
    if (!is_probe(strip)) return;
    for (int bin = task.left / kBinWidth; bin * kBinWidth < task.left + task.width; ++bin) {
      float& cost = probed_[place_of(strip, bin)];
      cost = std::max(cost,
                      static_cast<float>(traced.last_task_s / static_cast<double>(task.pixels())));
    }
  }

  // 0 while nothing is known.
  double mean() const { return recent_pixels_ == 0 ? 0 : recent_s_ / recent_pixels_; }

  // How many of the columns of a part of a strip, in whole steps, cost what `columns` mean ones do.
  int equal_columns(const Rect& part, int columns, int step) const {
    const int strip = layout_.strip_at(part.rows.first);
    if (strip < first_probe_ || is_probe(strip) || mean() == 0) return columns;
    int taken = 0;
    for (double worth = 0;
         worth + step / 2.0 < columns && taken < std::min(part.width, 2 * columns); taken += step) {
      const std::size_t above = place_of(strip, (part.left + taken) / kBinWidth);
      const float cost =
          std::max(probed_[above], above + bins_ < probed_.size() ? probed_[above + bins_] : 0);
      worth += step * (cost == 0 ? 1 : cost / mean());
    }
    return taken;
  }

 private:
  static constexpr int kSpacing = 4;
  static constexpr int kBinWidth = 32;

  // In the scout at that strip or before it.
  std::size_t place_of(int strip, int bin) const {
    return (strip - first_probe_) / kSpacing * bins_ + bin;
  }

  StripLayout layout_;
  int first_probe_;
  std::size_t bins_;
  std::vector<float> probed_;
  double recent_s_ = 0;
  double recent_pixels_ = 0;
};

}  // namespace mpitrace
