#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

struct gzFile_s;

namespace mpitrace {

// Reads a file or a pipe piece by piece, and unpacks it if it is compressed with gzip. Failures
// throw InputError with the bare cause.
class GzipFile {
 public:
  explicit GzipFile(const std::filesystem::path& path);

  // Returns the likely size of all the pieces, or 0 if that is unknown.
  std::uintmax_t size_hint() const { return size_hint_; }
  // Returns the part of `buffer` that it has filled, which is empty only at the end.
  std::string_view read(std::span<char> buffer);

  // Returns whether this is a regular file that is not compressed, as read_at() needs.
  bool can_seek() const { return can_seek_; }
  // Fills the buffer from this offset, as far as the file goes. Threads may call this at once.
  std::string_view read_at(std::uintmax_t offset, std::span<char> buffer) const;

 private:
  // `file_` owns the descriptor.
  int descriptor_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  bool can_seek_ = false;
  std::uintmax_t size_hint_ = 0;
  std::uintmax_t bytes_read_ = 0;
  std::uintmax_t max_bytes_ = UINTMAX_MAX;
};

}  // namespace mpitrace
