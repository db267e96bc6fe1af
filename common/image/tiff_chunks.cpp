#include "common/image/tiff_chunks.h"

#include "common/image/deflate.h"

namespace mpitrace {

Chunk encode_tiff(Raster raster) {
  const std::size_t channels = raster.layout.channels;
  const std::size_t row = channels * raster.width;
  for (std::size_t start = 0; start < row * raster.rows.count; start += row) {
    for (std::size_t i = start + row - 1; i >= start + channels; --i)
      raster.set_sample(i, raster.sample(i) - raster.sample(i - channels));
  }
  return {raster.rows,
          deflate_rows(raster.bytes,
                       {1, static_cast<std::size_t>(raster.layout.bytes()), raster.row_bytes()},
                       DeflateForm::kZlib)};
}

void decode_tiff_chunk(std::string_view chunk, Raster& raster) {
  raster.bytes = inflate_up_to(raster.expected_bytes(), chunk, DeflateForm::kZlib);
  if (raster.bytes.size() < raster.expected_bytes()) return;
  const std::size_t channels = raster.layout.channels;
  const std::size_t row = channels * raster.width;
  for (std::size_t start = 0; start < row * raster.rows.count; start += row) {
    for (std::size_t i = start + channels; i < start + row; ++i)
      raster.set_sample(i, raster.sample(i) + raster.sample(i - channels));
  }
}

}  // namespace mpitrace
