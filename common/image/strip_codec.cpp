#include "common/image/strip_codec.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/image/ap_chunks.h"
#include "common/image/bgr_chunks.h"
#include "common/image/exr_chunks.h"
#include "common/image/jpeg_chunks.h"
#include "common/image/png_chunks.h"
#include "common/image/tiff_chunks.h"

namespace mpitrace {
namespace {

// How the chunks of a quantized format are made and read.
struct RasterCodec {
  // With 0, a chunk is a whole strip of any height.
  int chunk_rows;
  Chunk (*encode)(Raster&&);
  // This fills in the bytes of a raster that has the chunk's shape. Their number is wrong if the
  // chunk is damaged.
  void (*decode)(std::string_view, Raster&);
};

template <auto kEncode>
Chunk encode_with(Raster&& raster) {
  return kEncode(std::move(raster));
}

RasterCodec raster_codec(ImageFormat format) {
  switch (format) {
    case ImageFormat::kPng:
      return {kPngChunkRows, encode_with<encode_png>, decode_png_chunk};
    case ImageFormat::kTiff:
      return {kTiffChunkRows, encode_with<encode_tiff>, decode_tiff_chunk};
    case ImageFormat::kJpeg:
      return {kJpegChunkRows, encode_with<encode_jpeg>, decode_jpeg_chunk};
    case ImageFormat::kTga:
      return {0, encode_with<encode_tga>, decode_tga_chunk};
    case ImageFormat::kBmp:
      return {0, encode_with<encode_bmp>, decode_bmp_chunk};
    default:
      // A PPM file holds the raster as it is.
      return {0,
              [](Raster&& raster) {
                return Chunk{raster.rows, std::move(raster.bytes)};
              },
              [](std::string_view chunk, Raster& raster) { raster.bytes = chunk; }};
  }
}

}  // namespace

int strip_alignment(const Encoding& encoding) {
  // All chunk heights are powers of two, so the largest is a multiple of the others.
  int rows = 1;
  for (const ImageFormat format : encoding.formats) {
    rows = std::max(rows, format == ImageFormat::kExr ? exr_chunk_rows(encoding)
                                                      : raster_codec(format).chunk_rows);
  }
  return rows;
}

StripCodec::StripCodec(const Encoding& encoding) : encoding_(encoding) {
  // The formats that are not quantized get a quantizer too, for decoding.
  for (const ImageFormat format : encoding.formats) {
    quantizers_.emplace_back(encoding.gamma, traits_of(format).is_quantized
                                                 ? encoding.layout_of(format)
                                                 : PixelLayout{});
  }
}

Strip StripCodec::encode(const PixelRows& pixels) const {
  Strip strip{pixels.rows, {}};
  for (std::size_t i = 0; i < encoding_.formats.size(); ++i)
    strip.chunks.push_back(encode_as(i, pixels));
  return strip;
}

std::vector<Chunk> StripCodec::encode_as(std::size_t index, const PixelRows& pixels) const {
  const ImageFormat format = encoding_.formats[index];
  if (format == ImageFormat::kExr) return encode_exr(pixels, encoding_);
  if (format == ImageFormat::kAp) return encode_ap(pixels);
  const RasterCodec codec = raster_codec(format);
  const int step = codec.chunk_rows > 0 ? codec.chunk_rows : pixels.rows.count;
  std::vector<Chunk> chunks;
  for (int y = pixels.rows.first; y < pixels.rows.end(); y += step)
    chunks.push_back(
        codec.encode(quantizers_[index].quantize(pixels, overlap({y, step}, pixels.rows))));
  return chunks;
}

std::vector<Raster> StripCodec::decode(const Strip& strip, int width) const {
  const std::vector<ImageFormat>& formats = encoding_.formats;
  if (formats.empty() || strip.chunks.size() != formats.size())
    throw InputError("has a strip of other formats");
  // A quantized format is the quickest to decode.
  const auto quantized = std::ranges::find_if(formats, &FormatTraits::is_quantized, traits_of);
  const std::size_t index = quantized == formats.end() ? 0 : quantized - formats.begin();
  std::vector<Raster> rasters;
  for (const Chunk& chunk : strip.chunks[index]) {
    if (chunk.rows.count < 1 || overlap(chunk.rows, strip.rows) != chunk.rows)
      throw InputError("has a strip with a misplaced chunk");
    const Raster& raster = rasters.emplace_back(decode_chunk(index, chunk, width));
    if (raster.bytes.size() != raster.expected_bytes()) throw InputError("has a damaged strip");
  }
  return rasters;
}

Raster StripCodec::decode_chunk(std::size_t index, const Chunk& chunk, int width) const {
  const ImageFormat format = encoding_.formats[index];
  Raster raster{width, chunk.rows, encoding_.layout_of(format)};
  if (traits_of(format).is_quantized) {
    raster_codec(format).decode(chunk.bytes, raster);
    return raster;
  }
  PixelRows pixels;
  pixels.reshape({0, width, chunk.rows});
  const bool decoded = format == ImageFormat::kExr
                           ? decode_exr_chunk(chunk.bytes, encoding_, pixels)
                           : decode_ap_chunk(chunk.bytes, pixels);
  return decoded ? quantizers_[index].quantize(pixels, chunk.rows) : raster;
}

}  // namespace mpitrace
