#include "common/formats/assets/decode_simple_images.h"

#include <algorithm>
#include <charconv>

#include "common/base/error.h"

namespace mpitrace {
namespace {

// Takes an image's numbers from the front of its bytes. Throws InputError at their end.
struct ImageBytes {
  std::string_view rest;

  void require(std::size_t count) const {
    if (count > rest.size()) throw InputError("it is cut short");
  }
  void skip(std::size_t count) {
    require(count);
    rest.remove_prefix(count);
  }
  unsigned byte() {
    require(1);
    const auto value = static_cast<unsigned char>(rest[0]);
    rest.remove_prefix(1);
    return value;
  }
  unsigned big_endian_word() {
    const unsigned high = byte();
    return 256 * high + byte();
  }
  unsigned little_endian_word() {
    const unsigned low = byte();
    return low + 256 * byte();
  }
  // Skips any blanks and # comments before the number.
  unsigned decimal() {
    for (skip(rest.find_first_not_of(" \t\r\n")); rest[0] == '#';
         skip(rest.find_first_not_of(" \t\r\n")))
      skip(rest.find_first_of("\r\n"));
    unsigned value = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), value);
    if (error != std::errc()) throw InputError("it has something else where a number belongs");
    rest = {end, rest.end()};
    return value;
  }
};

constexpr std::size_t kTgaHeaderBytes = 18;
// The header has the image's type and its bits per pixel at these offsets.
constexpr std::size_t kTgaType = 2;
constexpr std::size_t kTgaPixelBits = 16;
// These are the image types, and the bit that marks either as run-length encoded.
constexpr unsigned kTgaTrueColour = 2;
constexpr unsigned kTgaGrey = 3;
constexpr unsigned kTgaRunLength = 8;

Texel take_tga_pixel(ImageBytes& input, unsigned pixel_bytes) {
  const unsigned first = input.byte();
  if (pixel_bytes == 1) return to_texel({first, first, first});
  const unsigned green = input.byte();
  const unsigned red = input.byte();
  input.skip(pixel_bytes - 3);
  return to_texel({red, green, first});
}

}  // namespace

bool is_ppm(std::string_view bytes) {
  return std::ranges::any_of(std::array{"P2", "P3", "P5", "P6"},
                             [&](const char* magic) { return bytes.starts_with(magic); });
}

DecodedImage decode_ppm(std::string_view bytes, std::size_t max_texels) {
  const bool is_text = bytes[1] < '5';
  const bool is_grey = bytes[1] == '2' || bytes[1] == '5';
  ImageBytes input{bytes.substr(2)};
  const unsigned width = input.decimal();
  DecodedImage image = image_of_size(width, input.decimal(), max_texels);
  const unsigned white = input.decimal();
  if (white < 1 || white > UINT16_MAX) throw InputError("its largest value is not 1 to 65535");
  input.skip(1);

  input.require(image.width * image.height);
  image.texels.resize(image.width * image.height);
  const auto level = [&] {
    if (is_text) return std::min(input.decimal(), white);
    return std::min(white > UINT8_MAX ? input.big_endian_word() : input.byte(), white);
  };
  for (Texel& texel : image.texels) {
    const unsigned first = level();
    texel = to_texel({first, is_grey ? first : level(), is_grey ? first : level()}, white);
  }
  return image;
}

bool is_tga(std::string_view bytes) {
  if (bytes.size() < kTgaHeaderBytes || bytes[1] != 0) return false;
  const unsigned type = static_cast<unsigned char>(bytes[kTgaType]) & ~kTgaRunLength;
  const char bits = bytes[kTgaPixelBits];
  return type == kTgaGrey ? bits == 8 : type == kTgaTrueColour && (bits == 24 || bits == 32);
}

DecodedImage decode_tga(std::string_view bytes, std::size_t max_texels) {
  constexpr std::size_t kWidthOffset = 12;
  constexpr unsigned kTopDown = 0x20;
  ImageBytes input{bytes.substr(kWidthOffset)};
  const unsigned width = input.little_endian_word();
  DecodedImage image = image_of_size(width, input.little_endian_word(), max_texels);
  const unsigned pixel_bytes = input.byte() / 8;
  const bool is_top_down = (input.byte() & kTopDown) != 0;
  input.skip(static_cast<unsigned char>(bytes[0]));

  // A packet is a count of up to 128, and then either that many pixels or one to repeat.
  const bool has_packets = (static_cast<unsigned char>(bytes[kTgaType]) & kTgaRunLength) != 0;
  const std::size_t size = image.width * image.height;
  input.require(size / 128);
  image.texels.resize(size);
  for (std::size_t done = 0; done < size;) {
    const unsigned packet = has_packets ? input.byte() : 0;
    Texel texel{};
    for (unsigned i = 0; i <= packet % 128 && done < size; ++i, ++done) {
      if (i == 0 || packet < 128) texel = take_tga_pixel(input, pixel_bytes);
      const std::size_t row = is_top_down ? done / width : image.height - 1 - done / width;
      image.texels[row * width + done % width] = texel;
    }
  }
  return image;
}

}  // namespace mpitrace
