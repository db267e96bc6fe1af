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
#include <bit>
#include <cstring>
#include <numeric>

#include "common/image/deflate.h"
#include "common/image/exr_channels.h"

namespace mpitrace {
namespace {

constexpr int kNoThreads = 0;
// ExrCompression indexes this table, and kRows below.
constexpr std::array kCompressions = {Imf::NO_COMPRESSION, Imf::ZIPS_COMPRESSION,
                                      Imf::ZIP_COMPRESSION, Imf::PIZ_COMPRESSION};

Imf::Header header_for(int width, int height, const Encoding& encoding) {
  Imf::Header header(width, height);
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

// Rounds to the nearest half, as Imath::half does, but without branches, so that a loop over it is
// vectorized. A large value becomes the largest half, rather than infinite.
std::uint16_t to_half(float value) {
  constexpr auto bits_of = [](float each) { return std::bit_cast<std::int32_t>(each); };
  constexpr std::int32_t kQuietNan = 0x7e00;
  const std::int32_t magnitude = bits_of(std::abs(value));
  const std::int32_t excess = magnitude - bits_of(HALF_MAX);
  const std::int32_t clamped = magnitude - (excess & ~(excess >> 31));
  const std::int32_t exponent = std::max(clamped & bits_of(HUGE_VALF), bits_of(0x1p-14F));
  // The last bit of this float is worth as much as the half's, so adding it does the rounding.
  const std::int32_t rounder = exponent + (13 << 23);
  const std::int32_t mantissa =
      bits_of(std::bit_cast<float>(clamped) + std::bit_cast<float>(rounder)) - rounder;
  const std::int32_t nan = (bits_of(HUGE_VALF) - magnitude) >> 31 & kQuietNan;
  return static_cast<std::uint16_t>((((exponent - bits_of(0x1p-14F)) >> 13) + mantissa) | nan |
                                    (bits_of(value) >> 16 & 0x8000));
}

// Lays rows out as an uncompressed chunk does: each has its channels in the order of their names.
class ScanlinePacker {
 public:
  ScanlinePacker(const PixelRows& pixels, const Encoding& encoding)
      : pixels_(pixels), channels_(exr_channels(encoding)), order_(channels_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](int i) { return std::string_view(channels_[i].name); });
    for (const ExrChannel& channel : channels_) words_in_row_ += words_in(channel);
  }

  // A float or an id takes two of the words.
  std::span<const std::uint16_t> pack(Rows rows) {
    static_assert(std::endian::native == std::endian::little);
    words_.resize(words_in_row_ * rows.count);
    std::uint16_t* out = words_.data();
    for (int y = rows.first; y < rows.end(); ++y) {
      for (const int i : order_) {
        const std::span values(pixels_.row(y) + static_cast<std::ptrdiff_t>(i) * pixels_.width,
                               pixels_.width);
        if (channels_[i].type == ExrChannel::Type::kHalf) {
          std::ranges::transform(values, out, [](float value) { return to_half(value); });
        } else {
          std::memcpy(out, values.data(), values.size_bytes());
        }
        out += words_in(channels_[i]);
      }
    }
    return words_;
  }

  // Once zip() has split the words, these lead to the previous byte, channel and row.
  MatchDistances distances() const { return {1, words_in(channels_[0]), words_in_row_}; }

 private:
  std::size_t words_in(const ExrChannel& channel) const {
    return std::size_t{channel.type == ExrChannel::Type::kHalf ? 1U : 2U} * pixels_.width;
  }

  const PixelRows& pixels_;
  std::vector<ExrChannel> channels_;
  std::vector<int> order_;
  std::size_t words_in_row_ = 0;
  std::vector<std::uint16_t> words_;
};

// ZIP compression puts the words' low bytes before their high bytes, and deflates the differences
// between neighbouring bytes, plus 128.
std::string zip(std::span<const std::uint16_t> words, MatchDistances distances) {
  const std::size_t count = words.size();
  std::string differences(2 * count, '\0');
  char* const low = differences.data();
  char* const high = low + count;
  low[0] = static_cast<char>(words[0]);
  high[0] = static_cast<char>((words[0] >> 8U) - words.back() + 128);
  for (std::size_t i = 1; i < count; ++i) {
    low[i] = static_cast<char>(words[i] - words[i - 1] + 128);
    high[i] = static_cast<char>((words[i] >> 8U) - (words[i - 1] >> 8U) + 128);
  }
  return deflate_rows(differences, distances, DeflateForm::kZlib);
}

// OpenEXR compresses only into a file, so the chunk is written as a small file in memory.
std::string piz(std::span<const std::uint16_t> words, const Imf::Header& header) try {
  const Imath::V2i size = header.dataWindow().size() + Imath::V2i(1);
  Imf::FrameBuffer buffer;
  const std::uint16_t* first = words.data();
  for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
    const Imf::PixelType type = channel.channel().type;
    const std::size_t words_in_value = type == Imf::HALF ? 1 : 2;
    buffer.insert(channel.name(),
                  Imf::Slice::Make(type, first, header.dataWindow(), words_in_value * sizeof *first,
                                   words.size_bytes() / size.y));
    first += words_in_value * size.x;
  }
  Imf::StdOSStream written;
  {
    Imf::OutputFile file(written, header, kNoThreads);
    file.setFrameBuffer(buffer);
    file.writePixels(size.y);
  }
  return written.str().substr(file_around("", header).size());
} catch (const Iex::BaseExc&) {
  // A file in memory can fail only for lack of memory, which OpenEXR wraps in its own exception.
  throw std::bad_alloc();
}

}  // namespace

int exr_chunk_rows(const Encoding& encoding) {
  constexpr std::array kRows = {1, 1, 16, 32};
  return kRows[static_cast<std::size_t>(encoding.exr_compression)];
}

std::vector<Chunk> encode_exr(const PixelRows& pixels, const Encoding& encoding) {
  const Imf::Compression compression =
      kCompressions[static_cast<std::size_t>(encoding.exr_compression)];
  ScanlinePacker packer(pixels, encoding);
  std::vector<Chunk> chunks;
  const int step = exr_chunk_rows(encoding);
  for (int y = pixels.rows.first; y < pixels.rows.end(); y += step) {
    const Rows rows = overlap({y, step}, pixels.rows);
    const std::span<const std::uint16_t> words = packer.pack(rows);
    std::string bytes;
    if (compression == Imf::PIZ_COMPRESSION) {
      bytes = piz(words, header_for(pixels.width, rows.count, encoding));
    } else if (compression != Imf::NO_COMPRESSION) {
      bytes = zip(words, packer.distances());
    }
    // Readers take a chunk for uncompressed unless it is shorter than that.
    if (bytes.empty() || bytes.size() >= words.size_bytes())
      bytes.assign(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    chunks.push_back({rows, std::move(bytes)});
  }
  return chunks;
}

bool decode_exr_chunk(std::string_view chunk, const Encoding& encoding, PixelRows& pixels) try {
  const Imf::Header header = header_for(pixels.width, pixels.rows.count, encoding);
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
