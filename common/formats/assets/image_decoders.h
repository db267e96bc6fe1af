#pragma once

#include "common/formats/assets/decode_image.h"

// The decoders among which decode_image() chooses. They throw as it does.
namespace mpitrace {

inline bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xff\xd8"); }
DecodedImage decode_jpeg(std::string_view bytes, std::size_t max_texels);

// These take Netpbm's colour and grey formats, in binary or as text.
bool is_ppm(std::string_view bytes);
DecodedImage decode_ppm(std::string_view bytes, std::size_t max_texels);

// TGA has no signature, so is_tga() only finds the header plausible.
bool is_tga(std::string_view bytes);
DecodedImage decode_tga(std::string_view bytes, std::size_t max_texels);

DecodedImage decode_bmp(std::string_view bytes, std::size_t max_texels);

// A pixel of packed bits has red, green, blue and alpha where these are set.
using ChannelMasks = std::array<std::uint32_t, 4>;
inline constexpr ChannelMasks kFiveBitMasks = {0x7c00, 0x3e0, 0x1f, 0};
inline constexpr ChannelMasks kBgraMasks = {0xff0000, 0xff00, 0xff, 0xff000000};

// A channel without bits is 0, or 1 if it is alpha.
Texel unpack_texel(std::uint32_t pixel, const ChannelMasks& masks);

// Makes the image opaque if all its alpha is 0, which is how many programs write unused bits.
void ignore_unused_alpha(DecodedImage& image);

}  // namespace mpitrace
