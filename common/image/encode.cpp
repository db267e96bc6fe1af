#include "common/image/encode.h"

#include <algorithm>

#include "common/image/encode_ap.h"
#include "common/image/encode_exr.h"
#include "common/image/encode_png.h"

namespace mpitrace {
namespace {

std::vector<Chunk> encode_ppm(const PixelRows& pixels, const Quantizer& quantizer) {
  std::vector<Chunk> chunks(1);
  chunks[0].rows = pixels.rows;
  chunks[0].bytes = quantizer.to_bytes(pixels, pixels.rows);
  return chunks;
}

std::vector<Chunk> encode_tga(const PixelRows& pixels, const Quantizer& quantizer,
                              Channels channels) {
  std::vector<Chunk> chunks(1);
  chunks[0].rows = pixels.rows;
  std::string& bytes = chunks[0].bytes =
      quantizer.to_bytes_with_alpha(pixels, pixels.rows, channels);
  // TGA stores blue first.
  for (std::size_t red = 0; red < bytes.size(); red += channels.display_count())
    std::swap(bytes[red], bytes[red + 2]);
  return chunks;
}

}  // namespace

int strip_alignment(const Encoding& encoding) {
  // All chunk heights are powers of two, so the largest is a multiple of the others.
  int rows = 1;
  for (const ImageFormat format : encoding.formats) {
    if (format == ImageFormat::kPng) rows = std::max(rows, kPngChunkRows);
    if (format == ImageFormat::kExr) rows = std::max(rows, exr_chunk_rows(encoding));
  }
  return rows;
}

StripEncoder::StripEncoder(const Encoding& encoding)
    : encoding_(encoding), quantizer_(encoding.gamma) {}

Strip StripEncoder::encode(const PixelRows& pixels) const {
  Strip strip{pixels.rows, {}};
  for (const ImageFormat format : encoding_.formats) {
    strip.chunks.push_back(encode_as(format, pixels));
  }
  return strip;
}

std::vector<Chunk> StripEncoder::encode_as(ImageFormat format, const PixelRows& pixels) const {
  switch (format) {
    case ImageFormat::kExr:
      return encode_exr(pixels, encoding_);
    case ImageFormat::kPpm:
      return encode_ppm(pixels, quantizer_);
    case ImageFormat::kPng:
      return encode_png(pixels, quantizer_, encoding_.channels);
    case ImageFormat::kTga:
      return encode_tga(pixels, quantizer_, encoding_.channels);
    case ImageFormat::kAp:
      return encode_ap(pixels);
  }
  return {};
}

}  // namespace mpitrace
