#include "master/output/output_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "master/text/words.h"

namespace mpitrace {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kTailBytes = std::size_t{64} << 10U;

mode_t mode_for_new_files() {
  static const mode_t mask = [] {
    const mode_t current = umask(0);
    umask(current);
    return current;
  }();
  return DEFFILEMODE & ~mask;
}

// Unlike fs::weakly_canonical, it also follows a link to a file that is not there yet.
fs::path follow_links(fs::path path, std::error_code& error) {
  path = fs::weakly_canonical(fs::absolute(path), error);
  std::error_code missing;
  while (!error && fs::is_symlink(path, missing)) {
    path = fs::weakly_canonical(path.parent_path() / fs::read_symlink(path), error);
  }
  return path;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : name_(printable(path.string())), target_(path) {
  if (path == kStandardOutput) {
    name_ = "standard output";
    descriptor_ = dup(STDOUT_FILENO);
    return;
  }
  const auto refuse = [&](std::string_view cause) {
    throw InputError(fmt::format("cannot write {}: {}", name_, cause));
  };
  std::error_code error;
  target_ = follow_links(path, error);
  if (error) refuse(error.message());

  struct stat older {};
  const bool replaces = stat(target_.c_str(), &older) == 0;
  if (!replaces && errno != ENOENT) refuse(std::strerror(errno));
  if (replaces && !S_ISREG(older.st_mode)) refuse("it is a folder or a device, not a file");
  if (replaces && access(target_.c_str(), W_OK) != 0) refuse(std::strerror(errno));

  std::string pattern = target_.parent_path() / ".mpitrace-part-XXXXXX";
  descriptor_ = mkstemp(pattern.data());
  if (descriptor_ < 0) refuse(errno == ENOENT ? "its folder does not exist" : std::strerror(errno));
  temporary_ = std::move(pattern);
  fchmod(descriptor_, replaces ? older.st_mode & ACCESSPERMS : mode_for_new_files());
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write_at(std::uint64_t offset, std::string_view bytes) {
  if (offset == size_ && bytes.size() < kTailBytes) {
    if (tail_.size() >= kTailBytes) flush();
    tail_ += bytes;
  } else {
    flush();
    write_fully(offset, bytes);
  }
  size_ = std::max(size_, offset + bytes.size());
}

void OutputFile::flush() {
  write_fully(size_ - tail_.size(), tail_);
  tail_.clear();
}

void OutputFile::write_fully(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = temporary_.empty() ? write(descriptor_, bytes.data(), bytes.size())
                                               : pwrite(descriptor_, bytes.data(), bytes.size(),
                                                        static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail();
    offset += written;
    bytes.remove_prefix(written);
  }
}

void OutputFile::close() {
  flush();
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void OutputFile::publish() {
  if (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  throw std::runtime_error(fmt::format("cannot write {}: {}", name_, std::strerror(errno)));
}

}  // namespace mpitrace
