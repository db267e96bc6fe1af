#include "common/image/png_chunks.h"

#include <arpa/inet.h>
#include <zlib.h>

#include <algorithm>
#include <bit>

#include "common/image/deflate.h"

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

Chunk encode_png(const Raster& raster) {
  const std::string filtered = filter_rows(raster.bytes, raster.width, raster.layout.bytes());
  const auto sum = static_cast<std::uint32_t>(adler32_z(1, as_bytes(filtered), filtered.size()));
  const MatchDistances distances{1, static_cast<std::size_t>(raster.layout.bytes()),
                                 raster.row_bytes() + 1};
  return {raster.rows,
          png_record("IDAT", deflate_rows(filtered, distances, DeflateForm::kUnfinishedBlocks)),
          sum};
}

void decode_png_chunk(std::string_view chunk, Raster& raster) {
  constexpr std::size_t kLengthAndType = 8;
  const std::size_t row_bytes = raster.row_bytes();
  const std::string filtered = inflate_up_to((row_bytes + 1) * raster.rows.count,
                                             chunk.substr(std::min(kLengthAndType, chunk.size())),
                                             DeflateForm::kUnfinishedBlocks);
  std::string& bytes = raster.bytes;
  for (std::size_t start = 1; start < filtered.size(); start += row_bytes + 1)
    bytes.append(filtered, start, row_bytes);
  for (std::size_t i = raster.layout.bytes(); i < bytes.size(); ++i)
    bytes[i] = static_cast<char>(bytes[i] +
                                 bytes[i - (i < row_bytes ? raster.layout.bytes() : row_bytes)]);
}

}  // namespace mpitrace
