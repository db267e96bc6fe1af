#pragma once

#include <functional>
#include <string>

#include "common/base/hash.h"
#include "common/formats/text/gzip_file.h"

namespace mpitrace {

// Some bytes of a file, as they are after unpacking.
struct FileRange {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  // The range starts on this line.
  std::uint64_t line = 1;
  // A compressed file is unpacked from here, or from its start if this is null.
  std::shared_ptr<const GzipPoint> point{};
};

// One of a scene's files, which is unpacked and hashed while it is read piece by piece. Failures
// throw InputError with the bare cause.
class SourceStream {
 public:
  // `take_hash` gets the hash of the contents from finish().
  SourceStream(const std::filesystem::path& path, std::function<void(std::uint64_t)> take_hash)
      : file_(path), take_hash_(std::move(take_hash)) {}
  // Reads a range that was hashed when it was found.
  SourceStream(const std::filesystem::path& path, const FileRange& range)
      : file_(path), left_(range.bytes) {
    file_.seek(range.offset, range.point.get());
  }

  // Returns the likely size of all the pieces, or 0 if that is unknown.
  std::uintmax_t size_hint() const { return take_hash_ ? file_.size_hint() : left_; }

  // Returns the part of `buffer` that it has filled, which is all of it except at the end. The
  // buffer must be smaller than 2 GiB.
  std::string_view read(std::span<char> buffer) {
    const std::string_view piece = file_.read(buffer.first(std::min(buffer.size(), left_)));
    left_ -= piece.size();
    if (take_hash_) hash_.add(piece);
    return piece;
  }

  // Reads whatever is left. Every file that the scene depends on must be finished.
  void finish() {
    if (!take_hash_) return;
    std::string buffer(std::size_t{1} << 16U, '\0');
    while (!read(buffer).empty()) continue;
    take_hash_(hash_.value());
  }

 private:
  GzipFile file_;
  std::size_t left_ = SIZE_MAX;
  RunningHash hash_;
  std::function<void(std::uint64_t)> take_hash_;
};

}  // namespace mpitrace
