#include "common/image/encode_exr.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <half.h>

#include <algorithm>

namespace mpitrace {
namespace {

constexpr int kNoThreads = 0;
constexpr std::array kChannelNames = {"R", "G", "B"};
constexpr std::array kCompressions = {Imf::NO_COMPRESSION, Imf::ZIPS_COMPRESSION,
                                      Imf::ZIP_COMPRESSION, Imf::PIZ_COMPRESSION};

// `values` is laid out like pixels.values.
template <class Value>
std::string write_in_memory(const PixelRows& pixels, const Value* values, Imf::PixelType type,
                            Imf::Compression compression) {
  Imf::Header header(pixels.width, pixels.rows.count);
  header.compression() = compression;
  Imf::FrameBuffer buffer;
  for (std::size_t channel = 0; channel < kChannels; ++channel) {
    header.channels().insert(kChannelNames[channel], Imf::Channel(type));
    buffer.insert(kChannelNames[channel],
                  Imf::Slice::Make(type, values + channel * pixels.width, header.dataWindow(),
                                   sizeof(Value), sizeof(Value) * pixels.row_size()));
  }
  Imf::StdOSStream stream;
  {
    Imf::OutputFile file(stream, header, kNoThreads);
    file.setFrameBuffer(buffer);
    file.writePixels(pixels.rows.count);
  }
  return stream.str();
}

std::string write_in_memory(const PixelRows& pixels, const Encoding& encoding) {
  const auto compression = kCompressions[static_cast<std::size_t>(encoding.exr_compression)];
  if (encoding.exr_type == ExrType::kFloat) {
    return write_in_memory(pixels, pixels.values.data(), Imf::FLOAT, compression);
  }
  const std::vector<Imath::half> halves(pixels.values.begin(), pixels.values.end());
  return write_in_memory(pixels, halves.data(), Imf::HALF, compression);
}

}  // namespace

int exr_chunk_rows(const Encoding& encoding) {
  constexpr std::array kRows = {1, 1, 16, 32};
  return kRows[static_cast<std::size_t>(encoding.exr_compression)];
}

// OpenEXR compresses only into a file, so the strip is written as a small one in memory.
std::vector<Chunk> encode_exr(const PixelRows& pixels, const Encoding& encoding) {
  Imf::StdISStream stream;
  stream.str(write_in_memory(pixels, encoding));
  Imf::InputFile file(stream, kNoThreads);

  std::vector<Chunk> chunks;
  const int step = exr_chunk_rows(encoding);
  for (int row = 0; row < pixels.rows.count; row += step) {
    const char* data = nullptr;
    int size = 0;
    file.rawPixelData(row, data, size);
    const Rows rows{pixels.rows.first + row, std::min(step, pixels.rows.count - row)};
    chunks.push_back({rows, std::string(data, size)});
  }
  return chunks;
}

}  // namespace mpitrace
