#pragma once

#include <string>
#include <string_view>

#include "common/image/encoding.h"

// A baseline JPEG file with fixed tables and no chroma subsampling. Each row of 8x8 blocks is a
// restart interval, which depends on no other, so that ranks can compress in parallel:
//
//   header | chunk | RST0 | chunk | RST1 | ... | chunk | EOI
namespace mpitrace {

inline constexpr int kJpegChunkRows = 8;
// This is libjpeg's limit.
inline constexpr int kMaxJpegSide = 65500;
inline constexpr std::string_view kJpegEnd = "\xff\xd9";

// The Chunk is the entropy-coded data of one restart interval.
Chunk encode_jpeg(const Raster& raster);
void decode_jpeg_chunk(std::string_view chunk, Raster& raster);

struct JpegMetadata {
  int dpi = 0;
  std::string_view icc_profile{};
  std::string_view comment{};
};

std::string jpeg_header(int width, int height, const JpegMetadata& metadata);
// Returns the marker that goes before a chunk, which is empty for chunk 0.
std::string jpeg_restart_marker(int chunk);

}  // namespace mpitrace
