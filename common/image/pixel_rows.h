#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/image/channels.h"

namespace mpitrace {

// A range of scanlines, counted from the top.
struct Rows {
  int first = 0;
  int count = 0;

  int end() const { return first + count; }
  bool operator==(const Rows&) const = default;
};

inline Rows overlap(Rows a, Rows b) {
  const int first = std::max(a.first, b.first);
  return {first, std::min(a.end(), b.end()) - first};
}

struct Rect {
  int left = 0;
  int width = 0;
  Rows rows;

  std::int64_t pixels() const { return std::int64_t{width} * rows.count; }
  bool operator==(const Rect&) const = default;
};

// The kernel's packets are up to this many rows high; thinner blocks trace more slowly.
inline constexpr int kEfficientRows = 8;
// A group of rays is at most this many pixels wide and high, so a smaller task leaves lanes empty.
inline constexpr int kGroupSide = 4;

// The tracer's values for a rectangle. Each row holds its reds, then its greens, and so on in the
// order of Channels. The `id` channel holds an integer in the bits of a float.
struct PixelRows {
  int width = 0;
  Rows rows;
  std::vector<float> values;
  int left = 0;
  int channels = kColourChannels;

  Rect rect() const { return {left, width, rows}; }

  // Keeps the storage, and leaves the values unspecified.
  void reshape(const Rect& to, int channel_count = kColourChannels) {
    channels = channel_count;
    left = to.left;
    width = to.width;
    rows = to.rows;
    values.resize(row_size() * rows.count);
  }

  std::size_t row_size() const { return static_cast<std::size_t>(width) * channels; }

  // y is numbered as `rows` is, so the first row held is row(rows.first).
  float* row(int y) { return values.data() + row_size() * (y - rows.first); }
  const float* row(int y) const { return values.data() + row_size() * (y - rows.first); }
  float& at(int x, int y, int channel) { return row(y)[channel * width + (x - left)]; }
};

// Copies the rows that both have. `to` must have all of `from`'s columns.
inline void copy_overlap(const PixelRows& from, PixelRows& to) {
  const Rows rows = overlap(from.rows, to.rows);
  for (int y = rows.first; y < rows.end(); ++y) {
    for (std::ptrdiff_t channel = 0; channel < from.channels; ++channel) {
      std::copy_n(from.row(y) + channel * from.width, from.width,
                  to.row(y) + channel * to.width + (from.left - to.left));
    }
  }
}

}  // namespace mpitrace
