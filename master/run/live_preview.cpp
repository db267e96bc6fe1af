#include "master/run/live_preview.h"

#include <fmt/format.h>

#include <utility>

#include "master/report/console.h"

namespace mpitrace {

void LivePreview::update(StripBuffer& strips) {
  const Stopwatch clock;
  // The file keeps showing the last frame until the next one has a strip, or for good if no frame
  // is left to render.
  bool has_changed = frame_ < 0 && strips.has_open_frame();
  if (frame_ != strips.open_frame()) preview_.clear();
  frame_ = strips.open_frame();
  for (int index = 0; index < strips_per_frame_; ++index) {
    if (!preview_.wants(index)) continue;
    if (const std::optional<Strip> strip = strips.read_finished(index)) {
      preview_.add(*strip);
      has_changed = true;
    }
  }
  try {
    if (has_changed) preview_.write(path_);
  } catch (const FileError& error) {
    if (!std::exchange(has_failed_, true))
      Console(stderr).print(fmt::format("mpitrace: warning: {}\n", error.what()));
  }
  // The master spends at most a twentieth of its time on the preview.
  interval_s_ = std::max(1.0, 20 * clock.seconds());
  since_update_ = {};
}

}  // namespace mpitrace
