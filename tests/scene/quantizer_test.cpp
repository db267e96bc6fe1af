#include "common/image/quantizer.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

namespace mpitrace {
namespace {

int level_of(const Quantizer& quantizer, float value) {
  const PixelRows pixel{1, {0, 1}, {value, 0, 0}};
  return static_cast<int>(quantizer.quantize(pixel, pixel.rows).sample(0));
}

TEST(Quantizer, RoundsTheEncodedValue) {
  for (const auto& [layout, white] :
       {std::pair(PixelLayout{3, 1}, 255), std::pair(PixelLayout{3, 2}, 65535)}) {
    const Quantizer linear({}, layout);
    const Quantizer curved({2.2, false}, layout);
    const Quantizer srgb({1, true}, layout);
    for (int level = 0; level <= white; ++level) {
      for (const double off : {-0.49, 0.0, 0.49}) {
        const double code = std::max(0.0, level + off) / white;
        const double by_srgb =
            code <= 0.04045 ? code / 12.92 : std::pow((code + 0.055) / 1.055, 2.4);
        ASSERT_EQ(level_of(linear, static_cast<float>(code)), level);
        ASSERT_EQ(level_of(curved, static_cast<float>(std::pow(code, 2.2))), level);
        ASSERT_EQ(level_of(srgb, static_cast<float>(by_srgb)), level);
      }
    }
  }
}

TEST(Quantizer, RoundsTheEncodedValueOfAnExtremeGamma) {
  for (const double gamma : {0.1, 0.5, 0.99, 10.0}) {
    const Quantizer quantizer({gamma, false}, {});
    for (int tenths = 1; tenths < 2550; tenths += 3) {
      const auto value = static_cast<float>(std::pow((tenths + 0.5) / 2550, gamma));
      ASSERT_EQ(level_of(quantizer, value), (tenths + 5) / 10) << "gamma " << gamma;
    }
  }
}

TEST(Quantizer, ClampsWhatIsOutOfRange) {
  for (const Gamma gamma : {Gamma{}, Gamma{2.2, false}}) {
    const Quantizer quantizer(gamma, {});
    EXPECT_EQ(level_of(quantizer, -1), 0);
    EXPECT_EQ(level_of(quantizer, std::nanf("")), 0);
    EXPECT_EQ(level_of(quantizer, 7), 255);
    EXPECT_EQ(level_of(quantizer, std::numeric_limits<float>::infinity()), 255);
  }
}

TEST(Quantizer, InterleavesTheChannelsAtEveryWidth) {
  for (int width = 1; width < 70; ++width) {
    PixelRows pixels;
    pixels.reshape({0, width, {0, 1}});
    std::string expected(pixels.row_size(), '\0');
    for (int i = 0; i < 3 * width; ++i) {
      pixels.values[i] = static_cast<float>(i) / 255;
      expected[i % width * 3 + i / width] = static_cast<char>(i);
    }
    EXPECT_EQ(Quantizer({}, {}).quantize(pixels, pixels.rows).bytes, expected);
  }
}

}  // namespace
}  // namespace mpitrace
