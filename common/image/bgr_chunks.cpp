#include "common/image/bgr_chunks.h"

namespace mpitrace {
namespace {

void swap_red_and_blue(Raster& raster) {
  std::string& bytes = raster.bytes;
  const std::size_t pixel_bytes = raster.layout.bytes();
  for (std::size_t red = 0; red + 2 < bytes.size(); red += pixel_bytes)
    std::swap(bytes[red], bytes[red + 2]);
}

// Returns the rows in reverse order, each cut or padded from one size to the other.
std::string reversed_rows(std::string_view rows, std::size_t from_bytes, std::size_t to_bytes) {
  std::string reversed;
  for (std::size_t end = rows.size(); end >= from_bytes; end -= from_bytes) {
    reversed += rows.substr(end - from_bytes, from_bytes);
    reversed.resize(reversed.size() - from_bytes + to_bytes);
  }
  return reversed;
}

}  // namespace

Chunk encode_tga(Raster raster) {
  swap_red_and_blue(raster);
  return {raster.rows, std::move(raster.bytes)};
}

void decode_tga_chunk(std::string_view chunk, Raster& raster) {
  raster.bytes = chunk;
  swap_red_and_blue(raster);
}

std::size_t bmp_row_bytes(int width, PixelLayout layout) {
  return (layout.bytes(width) + 3) / 4 * 4;
}

Chunk encode_bmp(Raster raster) {
  swap_red_and_blue(raster);
  return {raster.rows, reversed_rows(raster.bytes, raster.row_bytes(),
                                     bmp_row_bytes(raster.width, raster.layout))};
}

void decode_bmp_chunk(std::string_view chunk, Raster& raster) {
  raster.bytes =
      reversed_rows(chunk, bmp_row_bytes(raster.width, raster.layout), raster.row_bytes());
  swap_red_and_blue(raster);
}

}  // namespace mpitrace
