#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/image/encoding.h"
#include "common/image/quantizer.h"

namespace mpitrace {

inline constexpr int kPngChunkRows = 16;

// Deflates every kPngChunkRows rows independently, so that ranks can compress in parallel. Each
// Chunk is a complete IDAT record, whose deflate blocks refer to nothing outside it. In order,
// between a zlib header and trailer, the chunks form the picture's one zlib stream.
std::vector<Chunk> encode_png(const PixelRows& pixels, const Quantizer& quantizer,
                              Channels channels);

// Returns `data` framed with its length, type and CRC. The PNG standard calls this record a chunk.
std::string png_record(std::string_view type, std::string_view data);

std::string big_endian(std::uint32_t value);

}  // namespace mpitrace
