#pragma once

#include <string_view>
#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

// Returns a line of text for each pixel: 255 times its r, g and b, truncated and not clamped to
// 255.
std::vector<Chunk> encode_ap(const PixelRows& pixels);
// Fills `pixels`, which must have the chunk's shape. Returns false if the chunk is damaged.
bool decode_ap_chunk(std::string_view chunk, PixelRows& pixels);

}  // namespace mpitrace
