#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace mpitrace {

// A place from which gzip data can be unpacked without what comes before, as in Mark Adler's zran:
// the start of a deflate block, with the output that it may refer to.
struct GzipPoint {
  std::uint64_t offset = 0;
  // The block starts this many bits before `packed_offset`.
  std::uint64_t packed_offset = 0;
  int bits = 0;
  std::string window;
};

// Reads a file or a pipe piece by piece, and unpacks it if it is compressed with gzip. Offsets
// count unpacked bytes. Failures throw InputError with the bare cause.
class GzipFile {
 public:
  explicit GzipFile(const std::filesystem::path& path);
  ~GzipFile();
  GzipFile(GzipFile&& other) noexcept;

  // Returns the likely size of all the pieces, or 0 if that is unknown.
  std::uintmax_t size_hint() const { return size_hint_; }
  // Returns a size that all the pieces do not exceed, unless the file grows.
  std::uintmax_t max_size() const { return can_seek_ ? size_hint_ : max_bytes_; }

  // Returns the part of `buffer` that it has filled, which is all of it except at the end.
  std::string_view read(std::span<char> buffer);

  // Returns whether this is a regular file that is not compressed, as read_at() needs.
  bool can_seek() const { return can_seek_; }
  // Fills the buffer from this offset, as far as the file goes. Threads may call this at once.
  std::string_view read_at(std::uintmax_t offset, std::span<char> buffer) const;

  // From now on, points are kept, and gzip data that is cut short just ends, as it does while it is
  // being written.
  void start_indexing() { is_indexing_ = true; }
  bool was_cut_short() const { return was_cut_short_; }
  // Returns the last point at or before the offset, and forgets the earlier ones.
  std::shared_ptr<const GzipPoint> point_before(std::uint64_t offset);
  // Makes read() go on at the offset. A compressed file must not have been read yet; it is unpacked
  // from `point`, or from its start if that is null.
  void seek(std::uint64_t offset, const GzipPoint* point);

 private:
  struct Input;

  std::size_t unpack(std::span<char> buffer);
  // Goes on to the next member of the gzip data. Returns false if there is none.
  bool start_next_member();
  void keep_point(std::uint64_t offset);

  std::unique_ptr<Input> input_;
  bool can_seek_ = false;
  bool is_indexing_ = false;
  bool was_cut_short_ = false;
  std::uintmax_t size_hint_ = 0;
  std::uintmax_t offset_ = 0;
  std::uintmax_t max_bytes_ = UINTMAX_MAX;
  std::deque<std::shared_ptr<const GzipPoint>> points_;
};

}  // namespace mpitrace
