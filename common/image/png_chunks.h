#pragma once

#include <string>
#include <string_view>

#include "common/image/encoding.h"

namespace mpitrace {

inline constexpr int kPngChunkRows = 16;

// Deflates the rows independently of all others, so that ranks can compress in parallel. The Chunk
// is a complete IDAT record, whose deflate blocks refer to nothing outside it. In order, between a
// zlib header and trailer, the chunks form the picture's one zlib stream.
Chunk encode_png(const Raster& raster);
void decode_png_chunk(std::string_view chunk, Raster& raster);

// Returns `data` framed with its length, type and CRC. The PNG standard calls this record a chunk.
std::string png_record(std::string_view type, std::string_view data);

std::string big_endian(std::uint32_t value);

}  // namespace mpitrace
