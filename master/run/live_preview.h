#pragma once

#include "common/base/time.h"
#include "master/output/preview.h"
#include "master/output/strip_buffer.h"

namespace mpitrace {

// Keeps the file of --preview up to date with the frame that a batch is writing.
class LivePreview {
 public:
  LivePreview(std::filesystem::path path, StripLayout layout, const Encoding& encoding)
      : path_(std::move(path)), strips_per_frame_(layout.per_frame()), preview_(layout, encoding) {}

  // A failure to write gives one warning, since the render is worth more than its preview.
  void update(StripBuffer& strips);
  // Returns whether an update was due.
  bool update_if_due(StripBuffer& strips) {
    if (since_update_.seconds() < interval_s_) return false;
    update(strips);
    return true;
  }

 private:
  std::filesystem::path path_;
  int strips_per_frame_;
  Preview preview_;
  // This is the frame that preview_ holds, or -1 before the first update.
  int frame_ = -1;
  Stopwatch since_update_;
  double interval_s_ = 0;
  bool has_failed_ = false;
};

}  // namespace mpitrace
