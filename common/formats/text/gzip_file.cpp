#include "common/formats/text/gzip_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <boost/endian/conversion.hpp>
#include <cstring>
#include <utility>

#include "common/base/error.h"
#include "common/base/read_at.h"
#include "common/formats/limits.h"
#include "common/formats/text/file_bytes.h"

namespace mpitrace {
namespace {

// These values of zlib's windowBits ask for gzip's header and trailer, and for neither.
constexpr int kGzipFraming = 16 + MAX_WBITS;
constexpr int kRawDeflate = -MAX_WBITS;

}  // namespace

// The file's own bytes. zlib's stream points at those that are read and not yet used.
struct GzipFile::Input {
  explicit Input(const std::filesystem::path& path)
      : descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor < 0) throw InputError(std::strerror(errno));
  }
  ~Input() {
    inflateEnd(&stream);
    close(descriptor);
  }
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  // Returns false if the file ends before `count` unused bytes are there.
  bool fill(std::size_t count) {
    while (stream.avail_in < count) {
      if (stream.avail_in > 0) std::memmove(buffer.data(), stream.next_in, stream.avail_in);
      stream.next_in = buffer.data();
      const ssize_t added =
          ::read(descriptor, buffer.data() + stream.avail_in, buffer.size() - stream.avail_in);
      if (added == 0) return false;
      if (added < 0 && errno != EINTR) throw InputError(std::strerror(errno));
      stream.avail_in += std::max<ssize_t>(added, 0);
      end_offset += std::max<ssize_t>(added, 0);
    }
    return true;
  }

  const unsigned char* take(std::size_t count) {
    stream.avail_in -= count;
    return std::exchange(stream.next_in, stream.next_in + count);
  }

  bool is_at_gzip_header() { return fill(2) && std::memcmp(stream.next_in, "\x1f\x8b", 2) == 0; }

  int descriptor;
  z_stream stream{};
  std::array<unsigned char, 1U << 14U> buffer;
  std::uint64_t end_offset = 0;
  bool is_compressed = false;
  bool is_raw = false;
  bool has_ended = false;
};

GzipFile::GzipFile(const std::filesystem::path& path) : input_(std::make_unique<Input>(path)) {
  input_->is_compressed = input_->is_at_gzip_header();
  if (input_->is_compressed && inflateInit2(&input_->stream, kGzipFraming) != Z_OK)
    throw std::bad_alloc();

  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  if (no_size) return;
  size_hint_ = size;
  can_seek_ = !input_->is_compressed;
  if (can_seek_) return;
  max_bytes_ = std::max(kAlwaysUnpackedBytes, size * kMaxGzipRatio);
  // A gzip file ends with its last member's unpacked size, modulo 2^32.
  std::string trailer = read_bytes(path, size - 4, 4);
  trailer.resize(4);
  size_hint_ = std::min<std::uintmax_t>(
      boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(trailer.data())),
      size * kMaxGzipRatio);
}

GzipFile::~GzipFile() = default;
GzipFile::GzipFile(GzipFile&& other) noexcept = default;

std::string_view GzipFile::read(std::span<char> buffer) {
  std::size_t count = 0;
  if (can_seek_) {
    count = read_at(offset_, buffer).size();
  } else if (input_->is_compressed) {
    count = unpack(buffer);
  } else {
    for (std::size_t part = 0; count < buffer.size() && input_->fill(1); count += part) {
      part = std::min<std::size_t>(buffer.size() - count, input_->stream.avail_in);
      std::memcpy(&buffer[count], input_->take(part), part);
    }
  }
  offset_ += count;
  if (offset_ > max_bytes_) {
    throw InputError(fmt::format(
        "it unpacks beyond the limit of {} times its size; gunzip it first", kMaxGzipRatio));
  }
  return {buffer.data(), count};
}

std::size_t GzipFile::unpack(std::span<char> buffer) {
  z_stream& stream = input_->stream;
  stream.next_out = reinterpret_cast<unsigned char*>(buffer.data());
  stream.avail_out = buffer.size();
  while (stream.avail_out > 0 && !input_->has_ended) {
    const bool has_input = input_->fill(1);
    const int status = inflate(&stream, is_indexing_ ? Z_BLOCK : Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_STREAM_END) {
      input_->has_ended = !start_next_member();
    } else if (status == Z_BUF_ERROR && !has_input) {
      if (!is_indexing_) throw InputError("its gzip data is cut short");
      input_->has_ended = was_cut_short_ = true;
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      throw InputError("its gzip data is damaged");
    } else if (is_indexing_) {
      keep_point(offset_ + buffer.size() - stream.avail_out);
    }
  }
  return buffer.size() - stream.avail_out;
}

bool GzipFile::start_next_member() {
  constexpr std::size_t kTrailerBytes = 8;
  if (std::exchange(input_->is_raw, false)) {
    if (!input_->fill(kTrailerBytes)) return false;
    input_->take(kTrailerBytes);
  }
  return input_->is_at_gzip_header() && inflateReset2(&input_->stream, kGzipFraming) == Z_OK;
}

void GzipFile::keep_point(std::uint64_t offset) {
  constexpr std::uint64_t kSpacing = 1U << 20U;
  z_stream& stream = input_->stream;
  // zlib sets 128 at the end of a block, 64 if that was the last, and the unused bits below 8.
  if ((stream.data_type & 192) != 128 ||
      offset < (points_.empty() ? 0 : points_.back()->offset) + kSpacing)
    return;
  GzipPoint point{offset, input_->end_offset - stream.avail_in, stream.data_type & 7,
                  std::string(std::size_t{1} << MAX_WBITS, '\0')};
  uInt size = 0;
  inflateGetDictionary(&stream, reinterpret_cast<unsigned char*>(point.window.data()), &size);
  point.window.resize(size);
  points_.push_back(std::make_shared<GzipPoint>(std::move(point)));
}

std::shared_ptr<const GzipPoint> GzipFile::point_before(std::uint64_t offset) {
  while (points_.size() > 1 && points_[1]->offset <= offset) points_.pop_front();
  return points_.empty() || points_[0]->offset > offset ? nullptr : points_[0];
}

void GzipFile::seek(std::uint64_t offset, const GzipPoint* point) {
  if (can_seek_) offset_ = offset;
  if (point != nullptr && input_->is_compressed) {
    z_stream& stream = input_->stream;
    inflateReset2(&stream, kRawDeflate);
    input_->is_raw = true;
    stream.avail_in = 0;
    lseek(input_->descriptor, static_cast<off_t>(point->packed_offset - (point->bits > 0 ? 1 : 0)),
          SEEK_SET);
    if (point->bits > 0 && input_->fill(1))
      inflatePrime(&stream, point->bits, *input_->take(1) >> (8 - point->bits));
    inflateSetDictionary(&stream, reinterpret_cast<const unsigned char*>(point->window.data()),
                         point->window.size());
    offset_ = point->offset;
  }
  std::array<char, 1U << 16U> unused;
  while (offset_ < offset &&
         !read(std::span(unused).first(std::min(unused.size(), offset - offset_))).empty())
    continue;
}

std::string_view GzipFile::read_at(std::uintmax_t offset, std::span<char> buffer) const {
  const std::optional<std::string_view> bytes =
      mpitrace::read_at(input_->descriptor, offset, buffer);
  if (!bytes) throw InputError(std::strerror(errno));
  return *bytes;
}

}  // namespace mpitrace
