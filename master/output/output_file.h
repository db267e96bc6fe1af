#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "master/output/disk_file.h"

namespace mpitrace {

inline constexpr std::string_view kStandardOutput = "-";

// An absolute path without symbolic links. Throws FileError, which names `blamed`.
std::filesystem::path follow_links(const std::filesystem::path& path,
                                   const std::filesystem::path& blamed);

// A new file beside `target`, called `.NAME.COUNT.TAG.part`. No two jobs ever share one, whatever
// becomes of their locks.
DiskFile create_part(const std::filesystem::path& target, const std::string& name,
                     mode_t permissions = DEFFILEMODE);
bool is_part_of_process(std::string_view name, std::string_view tag);
// 0.1.0 called such a file `.NAME.part`. Gives that NAME, or nothing.
std::string_view target_of_untagged_part(std::string_view name);

// A file that appears under its name only on publish(). Until then it is a part file, and an older
// file stays as it was. Failures throw FileError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // With symbolic links followed.
  const std::filesystem::path& target() const { return target_; }
  const DiskFile& disk_file() const { return file_; }
  std::uint64_t size() const { return size_; }

  void append(std::string_view bytes) { write_at(size_, bytes); }
  // These two are not for standard output.
  void write_at(std::uint64_t offset, std::string_view bytes);
  std::string read(std::uint64_t offset, std::size_t count);

  // As DiskFile::sync().
  void sync(bool durably);
  // After sync().
  void publish();

 private:
  void flush();

  std::filesystem::path target_;
  DiskFile file_;
  bool is_part_;
  std::uint64_t size_ = 0;
  // The file's last bytes, not yet written.
  std::string tail_;
};

void write_whole_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace mpitrace
