#include "common/image/exr_chunks.h"

#include <gtest/gtest.h>

#include <cmath>

namespace mpitrace {
namespace {

// IEEE 754 gives this value to the half with these bits.
float value_of_half(int bits) {
  const int exponent = bits >> 10;
  return std::ldexp(static_cast<float>(bits % 1024 + (exponent > 0 ? 1024 : 0)),
                    std::max(exponent, 1) - 25);
}

// OpenEXR does the decoding.
TEST(ExrChunks, RoundToTheNearestHalfAndTiesToTheEven) {
  constexpr int kLargest = 0x7bff;
  PixelRows pixels;
  pixels.reshape({0, 2 * kLargest + 1, {0, 1}});
  PixelRows expected = pixels;
  const auto set = [&](int x, int channel, float value, float rounded) {
    pixels.at(x, 0, channel) = value;
    expected.at(x, 0, channel) = rounded;
  };
  for (int x = 0; x < 2 * kLargest; ++x) {
    const float sign = x % 2 == 0 ? 1 : -1;
    const float low = sign * value_of_half(x / 2);
    const float high = sign * value_of_half(x / 2 + 1);
    const float tie = (low + high) / 2;
    set(x, 0, std::nextafter(tie, low), low);
    set(x, 1, tie, x / 2 % 2 == 0 ? low : high);
    set(x, 2, std::nextafter(tie, high), high);
  }
  set(2 * kLargest, 0, 65520, 65504);
  set(2 * kLargest, 1, -HUGE_VALF, -65504);
  set(2 * kLargest, 2, 1e-40F, 0);

  for (std::size_t i = 0; i < kNames<ExrCompression>.size(); ++i) {
    Encoding encoding;
    encoding.exr_compression = static_cast<ExrCompression>(i);
    PixelRows decoded = pixels;
    ASSERT_TRUE(decode_exr_chunk(encode_exr(pixels, encoding).at(0).bytes, encoding, decoded));
    EXPECT_TRUE(decoded.values == expected.values) << kNames<ExrCompression>[i];
  }
}

}  // namespace
}  // namespace mpitrace
