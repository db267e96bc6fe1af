#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace mpitrace {

// An open file. Failures throw std::runtime_error, in which the file is called `name`.
class DiskFile {
 public:
  enum class Opening : std::uint8_t { kExisting, kAny, kNew };

  // Holds a lock for as long as it lives, so that no other job uses the file. Returns nothing if
  // kExisting finds none. Throws InputError if it cannot be opened, or another job has it.
  static std::optional<DiskFile> open_locked(const std::filesystem::path& path, Opening opening,
                                             const std::string& name);

  // With a new name that starts with `prefix`.
  static DiskFile create_unique(const std::filesystem::path& prefix, const std::string& name);

  static DiskFile standard_output();

  DiskFile(DiskFile&& other) noexcept;
  DiskFile& operator=(DiskFile other) noexcept;
  ~DiskFile();

  // Empty for standard output, which can only be appended to.
  const std::filesystem::path& path() const { return path_; }
  // False on a file system without locks.
  bool is_locked() const { return locked_; }

  std::uint64_t size() const;
  // Shorter than `count` only at the end of the file.
  std::string read(std::uint64_t offset, std::size_t count) const;
  void write(std::uint64_t offset, std::string_view bytes) const;
  void truncate(std::uint64_t size) const;
  void set_permissions(std::filesystem::perms permissions) const;

  // Network file systems report a full disk only here. It waits for the disk if `durably`.
  void settle(bool durably) const;

  void rename(const std::filesystem::path& to);
  void remove() noexcept;

 private:
  DiskFile(int descriptor, std::filesystem::path path, std::string name);
  [[noreturn]] void fail(std::string_view verb = "write") const;

  int descriptor_;
  std::filesystem::path path_;
  std::string name_;
  bool locked_ = false;
};

}  // namespace mpitrace
