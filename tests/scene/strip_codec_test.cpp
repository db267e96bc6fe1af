#include "common/image/strip_codec.h"

#include <gtest/gtest.h>

#include "common/base/error.h"
#include "tests/support/random.h"

namespace mpitrace {
namespace {

constexpr int kRampWidth = 21;
constexpr Rows kRampRows{32, 19};

// Returns the level, of 255, of a smooth ramp.
int ramp_level(int x, int y, int channel) { return 3 * x + 2 * y + 20 * channel; }

Strip encoded_ramp(const StripCodec& codec) {
  PixelRows pixels;
  pixels.reshape({0, kRampWidth, kRampRows});
  for (int y = kRampRows.first; y < kRampRows.end(); ++y) {
    for (int i = 0; i < kRampWidth * 3; ++i)
      pixels.at(i / 3, y, i % 3) = (static_cast<float>(ramp_level(i / 3, y, i % 3)) + 0.1F) / 255;
  }
  return codec.encode(pixels);
}

class EachFormat : public testing::TestWithParam<int> {
 protected:
  const ImageFormat format_ = static_cast<ImageFormat>(GetParam());
  const StripCodec codec_{{{format_}, {}}};
};

INSTANTIATE_TEST_SUITE_P(StripCodec, EachFormat, testing::Range<int>(0, kNames<ImageFormat>.size()),
                         [](const auto& each) { return kNames<ImageFormat>[each.param]; });

TEST_P(EachFormat, DecodesWhatItEncodes) {
  int y = kRampRows.first;
  for (const Raster& raster : codec_.decode(encoded_ramp(codec_), kRampWidth)) {
    ASSERT_EQ(raster.rows.first, y);
    for (int next = 0; y < raster.rows.end(); ++y) {
      for (int i = 0; i < kRampWidth * 3; ++i)
        ASSERT_NEAR(raster.sample(next++), ramp_level(i / 3, y, i % 3),
                    format_ == ImageFormat::kJpeg ? 3 : 0);
    }
  }
  EXPECT_EQ(y, kRampRows.end());
}

TEST_P(EachFormat, RefusesADamagedChunkOrGivesWholeRows) {
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    Strip strip = encoded_ramp(codec_);
    std::string& bytes = strip.chunks[0][0].bytes;
    const int at = random.integer(0, static_cast<int>(bytes.size()) - 1);
    bytes[at] = static_cast<char>(random.integer(0, 255));
    if (trial % 2 == 0) bytes.resize(at);
    try {
      for (const Raster& raster : codec_.decode(strip, kRampWidth))
        ASSERT_EQ(std::ssize(raster.bytes), 3 * kRampWidth * raster.rows.count);
    } catch (const InputError&) {
      ++refused;
    }
  }
  // libjpeg fills in what is missing.
  EXPECT_TRUE(refused > 80 || format_ == ImageFormat::kJpeg) << refused;
}

}  // namespace
}  // namespace mpitrace
