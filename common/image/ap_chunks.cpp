#include "common/image/ap_chunks.h"

#include <fmt/compile.h>

#include <charconv>
#include <cmath>
#include <iterator>

namespace mpitrace {
namespace {

int to_integer(float value) {
  // This limit keeps the value within an int.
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
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{} {} {}\n"), to_integer(reds[x]),
                     to_integer(greens[x]), to_integer(blues[x]));
    }
  }
  return {{pixels.rows, fmt::to_string(text)}};
}

bool decode_ap_chunk(std::string_view chunk, PixelRows& pixels) {
  const char* next = chunk.begin();
  for (int y = pixels.rows.first; y < pixels.rows.end(); ++y) {
    for (int i = 0; i < kColourChannels * pixels.width; ++i) {
      int value = 0;
      const auto [end, error] = std::from_chars(next, chunk.end(), value);
      if (error != std::errc() || end == chunk.end()) return false;
      pixels.at(i / kColourChannels, y, i % kColourChannels) = static_cast<float>(value) / 255;
      next = end + 1;
    }
  }
  return true;
}

}  // namespace mpitrace
