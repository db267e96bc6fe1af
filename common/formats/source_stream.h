#pragma once

#include <functional>

#include "common/base/hash.h"
#include "common/formats/text/gzip_file.h"

namespace mpitrace {

// One of a scene's files, which is unpacked and hashed while it is read piece by piece. Failures
// throw InputError with the bare cause.
class SourceStream {
 public:
  // `take_hash` gets the hash of the contents from finish().
  SourceStream(const std::filesystem::path& path, std::function<void(std::uint64_t)> take_hash)
      : file_(path), take_hash_(std::move(take_hash)) {}

  // Returns the likely size of all the pieces, or 0 if that is unknown.
  std::uintmax_t size_hint() const { return file_.size_hint(); }

  // Returns the part of `buffer` that it has filled, which is all of it except at the end. The
  // buffer must be smaller than 2 GiB.
  std::string_view read(std::span<char> buffer) {
    const std::string_view piece = file_.read(buffer);
    hash_.add(piece);
    return piece;
  }

  // Reads whatever is left. Every file that the scene depends on must be finished.
  void finish() {
    std::string buffer(std::size_t{1} << 16U, '\0');
    while (!read(buffer).empty()) continue;
    take_hash_(hash_.value());
  }

 private:
  GzipFile file_;
  RunningHash hash_;
  std::function<void(std::uint64_t)> take_hash_;
};

}  // namespace mpitrace
