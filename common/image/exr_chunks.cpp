#include "common/image/exr_chunks.h"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>
#include <ImfXdr.h>
#include <half.h>

#include <algorithm>

#include "common/image/exr_channels.h"

namespace mpitrace {
namespace {

constexpr int kNoThreads = 0;
// ExrCompression indexes this table, and kRows below.
constexpr std::array kCompressions = {Imf::NO_COMPRESSION, Imf::ZIPS_COMPRESSION,
                                      Imf::ZIP_COMPRESSION, Imf::PIZ_COMPRESSION};

Imf::Header header_for(const PixelRows& pixels, const Encoding& encoding) {
  Imf::Header header(pixels.width, pixels.rows.count);
  header.compression() = kCompressions[static_cast<std::size_t>(encoding.exr_compression)];
  for (const auto& [name, type] : exr_channels(encoding))
    header.channels().insert(name, Imf::Channel(static_cast<Imf::PixelType>(type)));
  return header;
}

// Returns the file that holds just this chunk.
std::string file_around(std::string_view chunk, const Imf::Header& header) {
  Imf::StdOSStream stream;
  const auto write = [&](auto number) { Imf::Xdr::write<Imf::StreamIO>(stream, number); };
  write(Imf::MAGIC);
  write(Imf::EXR_VERSION);
  header.writeTo(stream);
  // The table of chunk offsets has one entry. The chunk follows, after its y and its size.
  write(std::uint64_t{stream.tellp() + sizeof(std::uint64_t)});
  write(0);
  write(static_cast<int>(chunk.size()));
  return stream.str().append(chunk);
}

std::string write_in_memory(const PixelRows& pixels, const Encoding& encoding) {
  const Imf::Header header = header_for(pixels, encoding);
  std::vector<Imath::half> halves;
  if (encoding.exr_type == ExrType::kHalf) {
    halves.resize(pixels.values.size());
    // Without the clamp, a large value would become infinite.
    std::ranges::transform(pixels.values, halves.begin(), [](float value) {
      return Imath::half(std::clamp<float>(value, -HALF_MAX, HALF_MAX));
    });
  }
  Imf::FrameBuffer buffer;
  std::size_t first = 0;
  for (const ExrChannel& channel : exr_channels(encoding)) {
    const auto type = static_cast<Imf::PixelType>(channel.type);
    const auto slice = [&](const auto& values) {
      return Imf::Slice::Make(type, &values[first], header.dataWindow(), sizeof values[0],
                              sizeof values[0] * pixels.row_size());
    };
    buffer.insert(channel.name, type == Imf::HALF ? slice(halves) : slice(pixels.values));
    first += pixels.width;
  }
  Imf::StdOSStream stream;
  {
    Imf::OutputFile file(stream, header, kNoThreads);
    file.setFrameBuffer(buffer);
    file.writePixels(pixels.rows.count);
  }
  return stream.str();
}

}  // namespace

int exr_chunk_rows(const Encoding& encoding) {
  constexpr std::array kRows = {1, 1, 16, 32};
  return kRows[static_cast<std::size_t>(encoding.exr_compression)];
}

// OpenEXR compresses only into a file, so the strip is written as a small file in memory.
std::vector<Chunk> encode_exr(const PixelRows& pixels, const Encoding& encoding) try {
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
} catch (const Iex::BaseExc&) {
  // A file in memory can fail only for lack of memory, which OpenEXR wraps in its own exception.
  throw std::bad_alloc();
}

bool decode_exr_chunk(std::string_view chunk, const Encoding& encoding, PixelRows& pixels) try {
  const Imf::Header header = header_for(pixels, encoding);
  Imf::StdISStream stream;
  stream.str(file_around(chunk, header));
  Imf::InputFile file(stream, kNoThreads);
  Imf::FrameBuffer buffer;
  for (int channel = 0; channel < kColourChannels; ++channel) {
    buffer.insert(
        exr_channels(encoding)[channel].name,
        Imf::Slice::Make(Imf::FLOAT, &pixels.at(0, pixels.rows.first, channel), header.dataWindow(),
                         sizeof(float), sizeof(float) * pixels.row_size()));
  }
  file.setFrameBuffer(buffer);
  file.readPixels(0, pixels.rows.count - 1);
  return true;
} catch (const Iex::BaseExc&) {
  return false;
}

}  // namespace mpitrace
