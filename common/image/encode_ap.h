#pragma once

#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

// Returns a line of text for each pixel: 255 times its r, g and b, truncated and not clamped to
// 255.
std::vector<Chunk> encode_ap(const PixelRows& pixels);

}  // namespace mpitrace
