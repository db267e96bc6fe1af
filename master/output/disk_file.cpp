#include "master/output/disk_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "common/base/platform.h"
#include "common/base/read_at.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

// A symbolic link must not redirect a write, and opening a named pipe must not block.
constexpr int kOpenFlags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

[[noreturn]] void fail_to_open(const std::string& name) {
  throw FileError(
      fmt::format("cannot write {}: {}", name,
                  errno == ENOENT ? "its folder does not exist" : std::strerror(errno)));
}

struct flock whole_file_lock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  return lock;
}

}  // namespace

DiskFile::DiskFile(int descriptor, std::filesystem::path path, std::string name)
    : descriptor_(descriptor), path_(std::move(path)), name_(std::move(name)) {}

DiskFile::DiskFile(DiskFile&& other) noexcept : descriptor_(-1) {
  std::swap(descriptor_, other.descriptor_);
  path_ = std::move(other.path_);
  name_ = std::move(other.name_);
}

DiskFile& DiskFile::operator=(DiskFile other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  path_ = std::move(other.path_);
  name_ = std::move(other.name_);
  return *this;
}

DiskFile::~DiskFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

DiskFile DiskFile::create(const std::filesystem::path& path, const std::string& name,
                          mode_t permissions) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | kOpenFlags, permissions);
  if (descriptor < 0) fail_to_open(name);
  return {descriptor, path, name};
}

std::optional<DiskFile> DiskFile::open_existing(const std::filesystem::path& path,
                                                const std::string& name) {
  const int descriptor = open(path.c_str(), O_RDWR | kOpenFlags);
  if (descriptor >= 0) return DiskFile(descriptor, path, name);
  if (errno != ENOENT) fail_to_open(name);
  return std::nullopt;
}

std::optional<DiskFile> DiskFile::open_for_reading(const std::filesystem::path& path) {
  DiskFile file(open(path.c_str(), O_RDONLY | kOpenFlags), path, printable(path.string()));
  if (file.descriptor_ < 0 || !S_ISREG(file.status().st_mode)) return std::nullopt;
  return file;
}

DiskFile DiskFile::standard_output() { return {dup(STDOUT_FILENO), {}, "standard output"}; }

struct stat DiskFile::status() const {
  struct stat found {};
  if (fstat(descriptor_, &found) != 0) fail("read");
  return found;
}

std::string DiskFile::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  const std::optional<std::string_view> found = read_at(descriptor_, offset, bytes);
  if (!found) fail("read");
  bytes.resize(found->size());
  return bytes;
}

void DiskFile::read_exactly(std::uint64_t offset, std::span<char> bytes) const {
  // No error is set if the file just ends.
  errno = EIO;
  const std::optional<std::string_view> found = read_at(descriptor_, offset, bytes);
  if (!found || found->size() != bytes.size()) fail("read");
}

void DiskFile::write(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written =
        path_.empty() ? ::write(descriptor_, bytes.data(), bytes.size())
                      : pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0) fail();
    offset += written;
    bytes.remove_prefix(written);
  }
}

void DiskFile::truncate(std::uint64_t size) const {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail();
}

double DiskFile::modified_s() const {
  const timespec time = status().st_mtim;
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// On GPFS, fcntl's locks hold across nodes, and flock's do not.
bool DiskFile::is_locked_by_another() const {
  struct flock lock = whole_file_lock();
  return fcntl(descriptor_, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool DiskFile::is_flocked() const {
  return ::flock(descriptor_, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

void DiskFile::try_lock() const {
  struct flock lock = whole_file_lock();
  fcntl(descriptor_, F_OFD_SETLK, &lock);
}

void DiskFile::touch() const { futimens(descriptor_, nullptr); }

void DiskFile::copy_time_from(const DiskFile& other) const {
  const std::array<timespec, 2> times = {{{0, UTIME_OMIT}, other.status().st_mtim}};
  futimens(descriptor_, times.data());
}

void DiskFile::copy_access_from(const std::filesystem::path& path,
                                const struct stat& source) const {
  constexpr const char* kAcl = "system.posix_acl_access";
  [[maybe_unused]] const int refused = fchown(descriptor_, static_cast<uid_t>(-1), source.st_gid);
  fchmod(descriptor_, source.st_mode & ACCESSPERMS);
  if (const std::string acl = read_attribute(path, kAcl); !acl.empty()) set_attribute(kAcl, acl);
}

bool DiskFile::set_attribute(const char* attribute, std::string_view value) const {
  return fsetxattr(descriptor_, attribute, value.data(), value.size(), 0) == 0;
}

void DiskFile::sync(bool durably) const {
  // A network file system flushes the writes on close(). Closing only a duplicate keeps the file
  // open and locked.
  if ((durably && !is_simulated() ? fdatasync(descriptor_) : close(dup(descriptor_))) != 0) fail();
}

void DiskFile::rename(const std::filesystem::path& to) {
  if (::rename(path_.c_str(), to.c_str()) != 0) fail();
  path_ = to;
}

void DiskFile::remove() noexcept { unlink(path_.c_str()); }

void DiskFile::fail(std::string_view verb) const {
  throw FileError(fmt::format("cannot {} {}: {}", verb, name_, std::strerror(errno)));
}

std::string read_attribute(const std::filesystem::path& path, const char* attribute) {
  std::string value(std::max<ssize_t>(0, getxattr(path.c_str(), attribute, nullptr, 0)), '\0');
  if (!value.empty())
    value.resize(
        std::max<ssize_t>(0, getxattr(path.c_str(), attribute, value.data(), value.size())));
  return value;
}

}  // namespace mpitrace
