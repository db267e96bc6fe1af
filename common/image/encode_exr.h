#pragma once

#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

int exr_chunk_rows(const Encoding& encoding);

// Each chunk is the packed data of one of the file's scanline chunks, without its leader.
std::vector<Chunk> encode_exr(const PixelRows& pixels, const Encoding& encoding);

}  // namespace mpitrace
