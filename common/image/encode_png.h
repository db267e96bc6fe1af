#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/image/encoding.h"
#include "common/image/quantizer.h"

namespace mpitrace {

inline constexpr int kPngChunkRows = 16;

// Each chunk is a whole IDAT record, whose deflate blocks refer to nothing outside it. In order,
// between a zlib header and trailer, they form the picture's one stream.
std::vector<Chunk> encode_png(const PixelRows& pixels, const Quantizer& quantizer,
                              Channels channels);

// Frames `data` with its length, type and CRC.
std::string png_record(std::string_view type, std::string_view data);

std::string big_endian(std::uint32_t value);

}  // namespace mpitrace
