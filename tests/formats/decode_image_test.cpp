#include "common/formats/assets/decode_image.h"

#include <gtest/gtest.h>

#include "common/base/error.h"

namespace mpitrace {
namespace {

using namespace std::string_literals;

// Returns the header of a TGA file of 2 by 2 pixels, with an ID field of one byte.
std::string tga_start(char type, char bits, char descriptor) {
  return "\1\0"s + type + std::string(9, '\0') + "\2\0\2\0"s + bits + descriptor + "I";
}

// In each of these images, the top row is red and blue, and the bottom row is green.
const std::array kRedBlueGreen = {
    "P3 # A comment.\r\n2 2\n# Another.\n15\n15 0 0  0 0 15\n0 15 0  0 15 0"s,
    "P6 2 2 255\n\xff\0\0\0\0\xff\0\xff\0\0\xff\0"s,
    "P6 2 2 256\n\1\0\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\0\0\1\0\0\0"s,
    tga_start(2, 24, 0x20) + "\0\0\xff\xff\0\0\0\xff\0\0\xff\0"s,
    tga_start(10, 32, 8) + "\x81\0\xff\0A\1\0\0\xff\x7f\xff\0\0A"s,
};

std::vector<float> values_of(const DecodedImage& image) {
  std::vector<float> values;
  for (const Texel& texel : image.texels) {
    for (int channel = 0; channel < 3; ++channel)
      values.push_back(from_texel_value(texel[channel]));
  }
  return values;
}

TEST(DecodeImage, ReadsEachFormOfPpmAndTga) {
  for (const std::string& bytes : kRedBlueGreen) {
    EXPECT_EQ(values_of(decode_image(bytes, 6)),
              (std::vector<float>{1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 0}));
  }
  for (const std::string& grey :
       {"P2 2 2 4 4 0 0 4"s, "P5 2 2 4\n\4\0\0\4"s, tga_start(3, 8, 0x20) + "\xff\0\0\xff"s})
    EXPECT_EQ(values_of(decode_image(grey, 6)),
              (std::vector<float>{1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1}));
}

TEST(DecodeImage, RefusesWhatIsCutShortOrTooLarge) {
  for (const std::string& bytes : kRedBlueGreen) {
    for (std::size_t size = 0; size < bytes.size(); ++size)
      EXPECT_THROW(decode_image(bytes.substr(0, size), 6), InputError) << size;
    EXPECT_THROW(decode_image(bytes, 5), InputError);
  }
}

}  // namespace
}  // namespace mpitrace
