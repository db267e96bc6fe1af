#pragma once

#include <algorithm>

#include "common/image/pixel_rows.h"

namespace mpitrace {

// A picture is compressed, stored and checkpointed in strips of scanlines, from the top. An
// animation's frames lie one below the other, and each frame starts a new strip. `width` and
// `height` are those of one frame's window, and y counts on through all frames.
struct StripLayout {
  int width = 0;
  int height = 0;
  // The height of a strip is a power of two, and a multiple of strip_alignment().
  int strip_rows = 1;
  int frames = 1;

  int per_frame() const { return (height + strip_rows - 1) / strip_rows; }
  int count() const { return frames * per_frame(); }
  int strip_at(int y) const { return y / strip_rows; }
  int frame_at(int y) const { return strip_at(y) / per_frame(); }
  Rect rect_of(int strip) const {
    return {0,
            width,
            {strip * strip_rows, std::min(strip_rows, height - strip % per_frame() * strip_rows)}};
  }
  // Returns `rect` with its rows counted from the top of its own frame.
  Rect in_frame(Rect rect) const {
    rect.rows.first %= per_frame() * strip_rows;
    return rect;
  }
};

}  // namespace mpitrace
