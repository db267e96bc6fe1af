#pragma once

#include <string_view>

#include "common/image/encoding.h"

namespace mpitrace {

inline constexpr int kTiffChunkRows = 16;

// The Chunk is one strip of a big-endian TIFF file, with horizontal differencing and deflate.
Chunk encode_tiff(Raster raster);
void decode_tiff_chunk(std::string_view chunk, Raster& raster);

}  // namespace mpitrace
