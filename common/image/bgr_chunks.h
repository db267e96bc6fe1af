#pragma once

#include <string_view>

#include "common/image/encoding.h"

// The uncompressed formats that store blue first.
namespace mpitrace {

Chunk encode_tga(Raster raster);
void decode_tga_chunk(std::string_view chunk, Raster& raster);

// A BMP file's rows run from the bottom up, in a chunk too, and are padded to four bytes.
std::size_t bmp_row_bytes(int width, PixelLayout layout);
Chunk encode_bmp(Raster raster);
void decode_bmp_chunk(std::string_view chunk, Raster& raster);

}  // namespace mpitrace
