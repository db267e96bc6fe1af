#pragma once

#include "common/formats/assets/decode_image.h"

// Decoders for the two formats that Tachyon's scenes use most. They throw as decode_image() does.
namespace mpitrace {

// These take Netpbm's colour and grey formats, in binary or as text.
bool is_ppm(std::string_view bytes);
DecodedImage decode_ppm(std::string_view bytes, std::size_t max_texels);

// These take true-colour and grey files, with or without run-length encoding. TGA has no signature,
// so is_tga() only finds the header plausible.
bool is_tga(std::string_view bytes);
DecodedImage decode_tga(std::string_view bytes, std::size_t max_texels);

}  // namespace mpitrace
