#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mpitrace {

// A failure while running. Code that checks paths before the render makes an InputError of it.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An open file. Failures throw FileError, in which the file is called `name`.
class DiskFile {
 public:
  // The file must be new. The umask, or the folder's default ACL, narrows its permissions.
  static DiskFile create(const std::filesystem::path& path, const std::string& name,
                         mode_t permissions = DEFFILEMODE);
  // Returns nothing if there is none.
  static std::optional<DiskFile> open_existing(const std::filesystem::path& path,
                                               const std::string& name);
  // Returns nothing if it is no regular file that we may read.
  static std::optional<DiskFile> open_for_reading(const std::filesystem::path& path);
  static DiskFile standard_output();

  DiskFile(DiskFile&& other) noexcept;
  DiskFile& operator=(DiskFile other) noexcept;
  ~DiskFile();

  // Empty for standard output, which can only be appended to.
  const std::filesystem::path& path() const { return path_; }

  std::uint64_t size() const { return status().st_size; }
  // Shorter than `count` only at the end of the file.
  std::string read(std::uint64_t offset, std::size_t count) const;
  void write(std::uint64_t offset, std::string_view bytes) const;
  void truncate(std::uint64_t size) const;

  // The time of the last change, on the file system's clock.
  double modified_s() const;
  // By fcntl, and by flock.
  bool is_locked_by_another() const;
  bool is_flocked() const;

  // These do nothing where the file system refuses them. The lock lasts until the file is closed.
  void try_lock() const;
  void touch() const;
  void copy_time_from(const DiskFile& other) const;
  // Takes that file's group, permissions and ACL.
  void copy_access_from(const std::filesystem::path& path, const struct stat& older) const;
  void set_attribute(const char* name, std::string_view value) const;

  // Network file systems report a full disk only here. It waits for the disk if `durably`.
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

// A file's extended attribute. Empty if it has none by that name.
std::string read_attribute(const std::filesystem::path& path, const char* name);

}  // namespace mpitrace
