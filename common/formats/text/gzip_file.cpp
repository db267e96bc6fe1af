#include "common/formats/text/gzip_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <cstring>

#include "common/base/error.h"
#include "common/formats/limits.h"
#include "common/formats/text/file_bytes.h"

namespace mpitrace {

GzipFile::GzipFile(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)), file_(nullptr, gzclose) {
  if (descriptor_ < 0) throw InputError(std::strerror(errno));
  file_.reset(gzdopen(descriptor_, "rb"));
  if (!file_) {
    close(descriptor_);
    throw std::bad_alloc();
  }
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  if (no_size) return;
  size_hint_ = size;
  can_seek_ = gzdirect(file_.get()) != 0;
  if (can_seek_) return;
  max_bytes_ = std::max(kAlwaysUnpackedBytes, size * kMaxGzipRatio);
  // A gzip file ends with its last member's unpacked size, modulo 2^32.
  std::string trailer = read_bytes(path, size - 4, 4);
  trailer.resize(4);
  size_hint_ = std::min<std::uintmax_t>(
      boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(trailer.data())),
      size * kMaxGzipRatio);
}

std::string_view GzipFile::read(std::span<char> buffer) {
  const int count = gzread(file_.get(), buffer.data(), buffer.size());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status == Z_ERRNO) throw InputError(std::strerror(errno));
  if (status != Z_OK)
    throw InputError(status == Z_BUF_ERROR ? "its gzip data is cut short"
                                           : "its gzip data is damaged");
  bytes_read_ += count;
  if (bytes_read_ > max_bytes_) {
    throw InputError(fmt::format(
        "it unpacks beyond the limit of {} times its size; gunzip it first", kMaxGzipRatio));
  }
  return {buffer.data(), static_cast<std::size_t>(count)};
}

std::string_view GzipFile::read_at(std::uintmax_t offset, std::span<char> buffer) const {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count = pread(descriptor_, buffer.data() + filled, buffer.size() - filled,
                                static_cast<off_t>(offset + filled));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw InputError(std::strerror(errno));
    filled += std::max<ssize_t>(count, 0);
  }
  return {buffer.data(), filled};
}

}  // namespace mpitrace
