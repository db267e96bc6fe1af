#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "master/output/disk_file.h"

namespace mpitrace {

inline constexpr std::string_view kStandardOutput = "-";

// Returns the absolute path without symbolic links. Throws FileError, which names `blamed`.
std::filesystem::path follow_links(const std::filesystem::path& path,
                                   const std::filesystem::path& blamed);

// Creates a part file beside `target`, called `.NAME.COUNT-RANK.TAG.part`. The process tag keeps
// two jobs from sharing one, even if their locks fail. Error messages call the file `name`.
DiskFile create_part(const std::filesystem::path& target, const std::string& name,
                     mode_t permissions = DEFFILEMODE);
// Returns `.NAME` and the suffix, in the target's folder.
std::filesystem::path hidden_beside(const std::filesystem::path& target, std::string_view suffix);
// A frame that is whole before the earlier ones are waits under this suffix.
inline constexpr std::string_view kHeldBackSuffix = ".whole";
// Returns whether `name` is that of a part file of the job whose master has this tag.
bool is_part_of_process(std::string_view name, std::string_view tag);
// 0.1.0 calls a part file `.NAME.part`. Returns that NAME, or an empty string for any other name.
std::string_view target_of_untagged_part(std::string_view name);

// A file that is replaced atomically, by write-then-rename. Until publish() it is a part file, and
// an older file of the same name stays intact. Failures throw FileError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Returns the final path, with symbolic links followed.
  const std::filesystem::path& target() const { return target_; }
  const DiskFile& disk_file() const { return file_; }
  std::uint64_t size() const { return size_; }

  // Returns the offset at which the bytes start.
  std::uint64_t append(std::string_view bytes) {
    write_at(size_, bytes);
    return size_ - bytes.size();
  }
  // Standard output supports neither read() nor a write before its end.
  void write_at(std::uint64_t offset, std::string_view bytes);
  std::string read(std::uint64_t offset, std::size_t count);

  // Writes any buffered bytes, and then calls DiskFile::sync().
  void sync(bool durably);
  // Renames the part file to the target, or to its name for a file that is held back. Call sync()
  // first.
  void publish(bool holds_back = false);

 private:
  void flush();

  std::filesystem::path target_;
  DiskFile file_;
  bool is_part_;
  std::uint64_t size_ = 0;
  // Small appends are buffered here until flush().
  std::string tail_;
};

void write_file_atomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace mpitrace
