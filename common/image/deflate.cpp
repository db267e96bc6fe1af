#include "common/image/deflate.h"

#include <zlib.h>

#include <new>

namespace mpitrace {
namespace {

int window_bits(DeflateForm form) { return form == DeflateForm::kZlib ? MAX_WBITS : -MAX_WBITS; }

z_stream stream_between(std::string_view input, std::string& output) {
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
  return stream;
}

}  // namespace

std::string deflate_runs(std::string_view data, DeflateForm form) {
  constexpr int kMemoryLevel = 8;
  // deflateBound() leaves no room for the empty block that Z_SYNC_FLUSH appends.
  constexpr std::size_t kFlushMarker = 16;
  std::string packed(deflateBound(nullptr, data.size()) + kFlushMarker, '\0');
  z_stream stream = stream_between(data, packed);
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_bits(form), kMemoryLevel, Z_RLE) !=
      Z_OK)
    throw std::bad_alloc();
  deflate(&stream, form == DeflateForm::kZlib ? Z_FINISH : Z_SYNC_FLUSH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string inflate_up_to(std::size_t size, std::string_view packed, DeflateForm form) {
  std::string data(size, '\0');
  z_stream stream = stream_between(packed, data);
  if (inflateInit2(&stream, window_bits(form)) != Z_OK) throw std::bad_alloc();
  inflate(&stream, Z_SYNC_FLUSH);
  data.resize(stream.total_out);
  inflateEnd(&stream);
  return data;
}

}  // namespace mpitrace
