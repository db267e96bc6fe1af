#pragma once

#include <cstddef>
#include <vector>

namespace mpitrace {

// Whole scanlines, counted from the top.
struct Rows {
  int first = 0;
  int count = 0;

  int end() const { return first + count; }
  bool operator==(const Rows&) const = default;
};

struct Rect {
  int left = 0;
  int width = 0;
  Rows rows;
};

inline constexpr int kChannels = 3;

// The tracer's values for some scanlines. Each holds its reds, then its greens, then its blues.
struct PixelRows {
  int width = 0;
  Rows rows;
  std::vector<float> values;

  // Keeps the storage, and leaves the values unspecified.
  void reshape(int new_width, Rows new_rows) {
    width = new_width;
    rows = new_rows;
    values.resize(row_size() * rows.count);
  }

  std::size_t row_size() const { return static_cast<std::size_t>(width) * kChannels; }

  // y counts from the top of the picture, not from rows.first.
  float* row(int y) { return values.data() + row_size() * (y - rows.first); }
  const float* row(int y) const { return values.data() + row_size() * (y - rows.first); }
};

}  // namespace mpitrace
