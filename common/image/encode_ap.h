#pragma once

#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

// A line of text for each pixel: 255 times its three values, truncated and not clamped.
std::vector<Chunk> encode_ap(const PixelRows& pixels);

}  // namespace mpitrace
