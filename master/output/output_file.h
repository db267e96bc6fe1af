#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace mpitrace {

inline constexpr std::string_view kStandardOutput = "-";

// A file that appears under its name only on publish(). Until then it has a temporary name in the
// same folder, and an older file stays as it was. Failures to write throw std::runtime_error.
class OutputFile {
 public:
  // Throws InputError if the path cannot be written.
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // With symbolic links followed.
  const std::filesystem::path& target() const { return target_; }

  void append(std::string_view bytes) { write_at(size_, bytes); }
  // Standard output can only be appended to.
  void write_at(std::uint64_t offset, std::string_view bytes);

  // Some file systems report a full disk only here.
  void close();
  // After close().
  void publish();

 private:
  void flush();
  void write_fully(std::uint64_t offset, std::string_view bytes) const;
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path target_;
  // Empty for standard output, and once published.
  std::string temporary_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
  // The file's last bytes, not yet written.
  std::string tail_;
};

}  // namespace mpitrace
