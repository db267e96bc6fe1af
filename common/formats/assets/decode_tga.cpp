#include <vector>

#include "common/formats/assets/image_bytes.h"
#include "common/formats/assets/image_decoders.h"

namespace mpitrace {
namespace {

struct TgaHeader {
  static constexpr std::size_t kBytes = 18;
  enum Type : unsigned { kColourMapped = 1, kTrueColour, kGrey };

  explicit TgaHeader(ImageBytes& input)
      : id_bytes(input.byte()),
        has_palette(input.byte()),
        type(input.byte()),
        first_entry(input.little_endian(2)),
        entries(input.little_endian(2)),
        entry_bits(input.byte()),
        origin(input.little_endian(4)),
        width(input.little_endian(2)),
        height(input.little_endian(2)),
        pixel_bits(input.byte()),
        descriptor(input.byte()) {}

  Type plain_type() const { return static_cast<Type>(type & ~8U); }
  bool has_packets() const { return (type & 8U) != 0; }
  bool has_alpha_bits() const { return (descriptor & 0xfU) != 0; }
  bool is_right_to_left() const { return (descriptor & 0x10U) != 0; }
  bool is_top_down() const { return (descriptor & 0x20U) != 0; }

  unsigned id_bytes, has_palette, type, first_entry, entries, entry_bits, origin, width, height,
      pixel_bits, descriptor;
};

bool is_tga_colour_depth(unsigned bits) {
  return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

Texel take_tga_colour(ImageBytes& input, unsigned bits, const TgaHeader& header) {
  ChannelMasks masks = bits <= 16 ? kFiveBitMasks : kBgraMasks;
  if (bits == 16 && header.has_alpha_bits()) masks[3] = 0x8000;
  if (bits == 24) masks[3] = 0;
  return unpack_texel(input.little_endian((bits + 7) / 8), masks);
}

Texel take_tga_pixel(ImageBytes& input, const TgaHeader& header,
                     const std::vector<Texel>& palette) {
  const unsigned bits = header.pixel_bits;
  if (header.plain_type() == TgaHeader::kTrueColour) return take_tga_colour(input, bits, header);
  const std::uint32_t value = input.little_endian(bits / 8);
  if (header.plain_type() == TgaHeader::kGrey)
    return unpack_texel(value, {0xff, 0xff, 0xff, bits == 16 ? 0xff00U : 0});
  if (value - header.first_entry >= palette.size())
    throw InputError("a pixel names a colour that its palette lacks");
  return palette[value - header.first_entry];
}

}  // namespace

bool is_tga(std::string_view bytes) {
  if (bytes.size() < TgaHeader::kBytes) return false;
  ImageBytes input{bytes};
  const TgaHeader header(input);
  if (header.has_palette > 1 ||
      (header.has_palette == 1 && !is_tga_colour_depth(header.entry_bits)))
    return false;
  if (header.plain_type() == TgaHeader::kTrueColour) return is_tga_colour_depth(header.pixel_bits);
  return (header.pixel_bits == 8 || header.pixel_bits == 16) &&
         (header.plain_type() == TgaHeader::kGrey ||
          (header.plain_type() == TgaHeader::kColourMapped && header.has_palette == 1));
}

DecodedImage decode_tga(std::string_view bytes, std::size_t max_texels) {
  ImageBytes input{bytes};
  const TgaHeader header(input);
  DecodedImage image = image_of_size(header.width, header.height, max_texels);
  input.skip(header.id_bytes);
  std::vector<Texel> palette(header.has_palette == 1 ? header.entries : 0);
  for (Texel& entry : palette) entry = take_tga_colour(input, header.entry_bits, header);

  // A packet is a count of up to 128, and then either that many pixels or one to repeat.
  const std::size_t size = image.width * image.height;
  input.require(size / 128);
  image.texels.resize(size);
  for (std::size_t done = 0; done < size;) {
    const unsigned packet = header.has_packets() ? input.byte() : 0;
    Texel texel{};
    for (unsigned i = 0; i <= packet % 128 && done < size; ++i, ++done) {
      if (i == 0 || packet < 128) texel = take_tga_pixel(input, header, palette);
      const std::size_t x = done % image.width;
      const std::size_t y = done / image.width;
      image.at(header.is_right_to_left() ? image.width - 1 - x : x,
               header.is_top_down() ? y : image.height - 1 - y) = texel;
    }
  }
  ignore_unused_alpha(image);
  return image;
}

}  // namespace mpitrace
