#pragma once

#include <string_view>
#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

// Returns the scanlines in a chunk, which OpenEXR fixes for each kind of compression.
int exr_chunk_rows(const Encoding& encoding);

// Each Chunk is the packed data of one OpenEXR scanline chunk, without its leading y and size.
std::vector<Chunk> encode_exr(const PixelRows& pixels, const Encoding& encoding);
// Fills the colour channels of `pixels`, which must have the chunk's shape. Returns false if the
// chunk is damaged.
bool decode_exr_chunk(std::string_view chunk, const Encoding& encoding, PixelRows& pixels);

}  // namespace mpitrace
