#include "common/image/encode_ap.h"

#include <fmt/compile.h>

#include <cmath>
#include <iterator>

namespace mpitrace {
namespace {

int to_whole(float value) {
  constexpr float kLargest = 2e9F;
  return std::isnan(value)
             ? 0
             : static_cast<int>(std::fmax(-kLargest, std::fmin(value * 255, kLargest)));
}

}  // namespace

std::vector<Chunk> encode_ap(const PixelRows& pixels) {
  fmt::memory_buffer text;
  for (int y = pixels.rows.first; y < pixels.rows.end(); ++y) {
    const float* reds = pixels.row(y);
    const float* greens = reds + pixels.width;
    const float* blues = greens + pixels.width;
    for (int x = 0; x < pixels.width; ++x) {
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{} {} {}\n"), to_whole(reds[x]),
                     to_whole(greens[x]), to_whole(blues[x]));
    }
  }
  return {{pixels.rows, fmt::to_string(text)}};
}

}  // namespace mpitrace
