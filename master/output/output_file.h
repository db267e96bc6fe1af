#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "master/output/disk_file.h"

namespace mpitrace {

inline constexpr std::string_view kStandardOutput = "-";

// A file that appears under its name only on publish(). Until then it is `.NAME.part` in the same
// folder, and an older file stays as it was. Failures to write throw std::runtime_error.
class OutputFile {
 public:
  // Throws InputError if the path cannot be written, or another job is writing it.
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // With symbolic links followed.
  const std::filesystem::path& target() const { return target_; }
  std::uint64_t size() const { return size_; }

  void append(std::string_view bytes) { write_at(size_, bytes); }
  // These two are not for standard output.
  void write_at(std::uint64_t offset, std::string_view bytes);
  std::string read(std::uint64_t offset, std::size_t count);

  // As DiskFile::settle().
  void settle(bool durably);
  // After settle().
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
