#include "common/image/encode_png.h"

#include <arpa/inet.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <new>

namespace mpitrace {
namespace {

constexpr char kFilterSub = 1;
constexpr char kFilterUp = 2;

// Applies PNG's filters. The first row uses Sub, since another rank may hold the row above it.
std::string filter_rows(std::string_view bytes, std::size_t width, std::size_t pixel_size) {
  const std::size_t row_size = width * pixel_size;
  std::string filtered(bytes.size() + bytes.size() / row_size, '\0');
  char* out = filtered.data();
  *out++ = kFilterSub;
  for (std::size_t i = 0; i < row_size; ++i) {
    *out++ = static_cast<char>(bytes[i] - (i < pixel_size ? 0 : bytes[i - pixel_size]));
  }
  for (std::size_t start = row_size; start < bytes.size(); start += row_size) {
    *out++ = kFilterUp;
    for (std::size_t i = start; i < start + row_size; ++i) {
      *out++ = static_cast<char>(bytes[i] - bytes[i - row_size]);
    }
  }
  return filtered;
}

// Returns raw deflate blocks that end on a byte boundary and are not final, so that more may
// follow. Run-length matching is about four times faster than zlib's default, and suits filtered
// rows.
std::string deflate_unfinished(std::string& data) {
  constexpr int kRawDeflate = -15;
  constexpr int kMemoryLevel = 8;
  // deflateBound() leaves no room for the empty block that Z_SYNC_FLUSH appends.
  constexpr std::size_t kFlushMarker = 16;
  std::string packed(deflateBound(nullptr, data.size()) + kFlushMarker, '\0');
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kRawDeflate, kMemoryLevel, Z_RLE) != Z_OK) {
    throw std::bad_alloc();
  }
  stream.next_in = reinterpret_cast<Bytef*>(data.data());
  stream.avail_in = static_cast<uInt>(data.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_SYNC_FLUSH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

const Bytef* as_bytes(std::string_view text) { return reinterpret_cast<const Bytef*>(text.data()); }

}  // namespace

std::string big_endian(std::uint32_t value) {
  const auto bytes = std::bit_cast<std::array<char, 4>>(htonl(value));
  return {bytes.begin(), bytes.end()};
}

std::string png_record(std::string_view type, std::string_view data) {
  std::string record = big_endian(data.size());
  record.append(type).append(data);
  const std::string_view summed = std::string_view(record).substr(sizeof(std::uint32_t));
  record += big_endian(crc32_z(0, as_bytes(summed), summed.size()));
  return record;
}

std::vector<Chunk> encode_png(const PixelRows& pixels, const Quantizer& quantizer,
                              Channels channels) {
  std::vector<Chunk> chunks;
  for (int y = pixels.rows.first; y < pixels.rows.end(); y += kPngChunkRows) {
    const Rows rows{y, std::min(kPngChunkRows, pixels.rows.end() - y)};
    std::string filtered = filter_rows(quantizer.to_bytes_with_alpha(pixels, rows, channels),
                                       pixels.width, channels.display_count());
    const auto sum = static_cast<std::uint32_t>(adler32_z(1, as_bytes(filtered), filtered.size()));
    chunks.push_back({rows, png_record("IDAT", deflate_unfinished(filtered)), sum});
  }
  return chunks;
}

}  // namespace mpitrace
