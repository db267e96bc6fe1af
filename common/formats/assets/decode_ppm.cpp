#include <algorithm>
#include <charconv>

#include "common/formats/assets/image_bytes.h"
#include "common/formats/assets/image_decoders.h"

namespace mpitrace {
namespace {

// Skips any blanks and # comments before the number.
unsigned take_decimal(ImageBytes& input) {
  std::string_view& rest = input.rest;
  for (input.skip(rest.find_first_not_of(" \t\r\n")); rest[0] == '#';
       input.skip(rest.find_first_not_of(" \t\r\n")))
    input.skip(rest.find_first_of("\r\n"));
  unsigned value = 0;
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), value);
  if (error != std::errc()) throw InputError("it has something else where a number belongs");
  rest = {end, rest.end()};
  return value;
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
  const unsigned width = take_decimal(input);
  DecodedImage image = image_of_size(width, take_decimal(input), max_texels);
  const unsigned white = take_decimal(input);
  if (white < 1 || white > UINT16_MAX) throw InputError("its largest value is not 1 to 65535");
  input.skip(1);

  input.require(image.width * image.height);
  image.texels.resize(image.width * image.height);
  const auto level = [&] {
    if (is_text) return std::min(take_decimal(input), white);
    const unsigned high = white > UINT8_MAX ? input.byte() : 0;
    return std::min(256 * high + input.byte(), white);
  };
  for (Texel& texel : image.texels) {
    const unsigned first = level();
    texel = to_texel({first, is_grey ? first : level(), is_grey ? first : level()}, white);
  }
  return image;
}

}  // namespace mpitrace
