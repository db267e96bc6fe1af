#include "master/output/disk_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "common/base/error.h"
#include "common/base/platform.h"
#include "common/base/time.h"

namespace mpitrace {
namespace {

[[noreturn]] void refuse(const std::string& name, std::string_view cause) {
  throw InputError(fmt::format("cannot write {}: {}", name, cause));
}

[[noreturn]] void refuse_opening(const std::string& name) {
  refuse(name, errno == ENOENT ? "its folder does not exist" : std::strerror(errno));
}

bool still_names(const std::filesystem::path& path, int descriptor) {
  struct stat named {};
  struct stat held {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &held) == 0 &&
         named.st_ino == held.st_ino;
}

}  // namespace

DiskFile::DiskFile(int descriptor, std::filesystem::path path, std::string name)
    : descriptor_(descriptor), path_(std::move(path)), name_(std::move(name)) {}

DiskFile::DiskFile(DiskFile&& other) noexcept : descriptor_(-1) {
  std::swap(descriptor_, other.descriptor_);
  path_ = std::move(other.path_);
  name_ = std::move(other.name_);
  locked_ = other.locked_;
}

DiskFile& DiskFile::operator=(DiskFile other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  path_ = std::move(other.path_);
  name_ = std::move(other.name_);
  locked_ = other.locked_;
  return *this;
}

DiskFile::~DiskFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<DiskFile> DiskFile::open_locked(const std::filesystem::path& path, Opening opening,
                                              const std::string& name) {
  // The ranks of a killed job can outlive its launcher by a moment.
  constexpr double kPatience = 3;
  const int creation = opening == Opening::kExisting ? 0
                       : opening == Opening::kAny    ? O_CREAT
                                                     : O_CREAT | O_EXCL;
  for (const Stopwatch clock; clock.seconds() < kPatience; rest(0.05)) {
    DiskFile file(open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | creation, DEFFILEMODE), path,
                  name);
    if (file.descriptor_ < 0 && opening == Opening::kExisting && errno == ENOENT)
      return std::nullopt;
    if (file.descriptor_ < 0) refuse_opening(name);
    file.locked_ = flock(file.descriptor_, LOCK_EX | LOCK_NB) == 0;
    // Its holder may have renamed or removed it meanwhile.
    if (file.locked_ ? still_names(path, file.descriptor_) : errno != EWOULDBLOCK) return file;
  }
  refuse(name, "another job is writing it");
}

DiskFile DiskFile::create_unique(const std::filesystem::path& prefix, const std::string& name) {
  std::string pattern = prefix.string() + "XXXXXX";
  const int descriptor = mkstemp(pattern.data());
  if (descriptor < 0) refuse_opening(name);
  return {descriptor, pattern, name};
}

DiskFile DiskFile::standard_output() { return {dup(STDOUT_FILENO), {}, "standard output"}; }

std::uint64_t DiskFile::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read");
  return status.st_size;
}

std::string DiskFile::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got =
        pread(descriptor_, &bytes[done], count - done, static_cast<off_t>(offset + done));
    if (got < 0) fail("read");
    if (got == 0) bytes.resize(done);
    done += got;
  }
  return bytes;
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

void DiskFile::set_permissions(std::filesystem::perms permissions) const {
  fchmod(descriptor_, static_cast<mode_t>(permissions));
}

void DiskFile::settle(bool durably) const {
  // Closing a duplicate flushes, and keeps the lock.
  if ((durably && !is_simulated() ? fdatasync(descriptor_) : close(dup(descriptor_))) != 0) fail();
}

void DiskFile::rename(const std::filesystem::path& to) {
  if (::rename(path_.c_str(), to.c_str()) != 0) fail();
  path_ = to;
}

void DiskFile::remove() noexcept { unlink(path_.c_str()); }

void DiskFile::fail(std::string_view verb) const {
  throw std::runtime_error(fmt::format("cannot {} {}: {}", verb, name_, std::strerror(errno)));
}

}  // namespace mpitrace
