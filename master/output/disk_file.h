#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mpitrace {

// A failed file operation. Code that checks paths before the render turns it into an InputError.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An open file descriptor. Failures throw FileError, whose message calls the file `name`.
class DiskFile {
 public:
  // The file must not exist yet. The umask, or the folder's default ACL, narrows its permissions.
  static DiskFile create(const std::filesystem::path& path, const std::string& name,
                         mode_t permissions = DEFFILEMODE);
  // Returns nothing if the file does not exist.
  static std::optional<DiskFile> open_existing(const std::filesystem::path& path,
                                               const std::string& name);
  // Returns nothing unless the path is a readable regular file.
  static std::optional<DiskFile> open_for_reading(const std::filesystem::path& path);
  static DiskFile standard_output();

  DiskFile(DiskFile&& other) noexcept;
  DiskFile& operator=(DiskFile other) noexcept;
  ~DiskFile();

  // The path is empty for standard output, which can only be appended to.
  const std::filesystem::path& path() const { return path_; }

  std::uint64_t size() const { return status().st_size; }
  // Returns fewer than `count` bytes only at the end of the file.
  std::string read(std::uint64_t offset, std::size_t count) const;
  // Fails if the file ends before `bytes` is full.
  void read_exactly(std::uint64_t offset, std::span<char> bytes) const;
  void write(std::uint64_t offset, std::string_view bytes) const;
  void truncate(std::uint64_t size) const;

  // Returns the modification time, in seconds on the file system's clock.
  double modified_s() const;
  // Returns whether the file has an fcntl lock through another open file description.
  bool is_locked_by_another() const;
  // Returns whether the file has an exclusive flock lock. If not, this takes a shared one.
  bool is_flocked() const;

  // The next five functions do nothing where the file system refuses them. try_lock() takes an
  // fcntl lock, which lasts until the file is closed.
  void try_lock() const;
  void touch() const;
  void copy_time_from(const DiskFile& other) const;
  // Copies the group, permissions and ACL of the file at `path`, for which stat() gave `source`.
  void copy_access_from(const std::filesystem::path& path, const struct stat& source) const;
  // Returns whether the attribute is set.
  bool set_attribute(const char* attribute, std::string_view value) const;

  // Sends the writes to a network file system's server, which reports a full disk only then. If
  // `durably`, also waits until they are on the disk.
  void sync(bool durably) const;

  void rename(const std::filesystem::path& to);
  void remove() noexcept;

 private:
  DiskFile(int descriptor, std::filesystem::path path, std::string name);
  struct stat status() const;
  [[noreturn]] void fail(std::string_view verb = "write") const;

  int descriptor_;
  std::filesystem::path path_;
  std::string name_;
};

// Returns a file's extended attribute, or an empty string if it has none of that name.
std::string read_attribute(const std::filesystem::path& path, const char* attribute);

}  // namespace mpitrace
