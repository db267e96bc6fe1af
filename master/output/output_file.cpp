#include "master/output/output_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "master/text/words.h"

namespace mpitrace {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kTailBytes = std::size_t{16} << 10U;

[[noreturn]] void refuse(const fs::path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot write {}: {}", printable(path.string()), cause));
}

fs::perms permissions_for_new_files() {
  static const mode_t mask = [] {
    const mode_t current = umask(0);
    umask(current);
    return current;
  }();
  return static_cast<fs::perms>(DEFFILEMODE & ~mask);
}

// Unlike fs::weakly_canonical, it also follows a link to a file that is not there yet.
fs::path follow_links(const fs::path& given) {
  std::error_code error;
  fs::path path = fs::weakly_canonical(fs::absolute(given), error);
  std::error_code missing;
  while (!error && fs::is_symlink(path, missing)) {
    path = fs::weakly_canonical(path.parent_path() / fs::read_symlink(path), error);
  }
  if (error) refuse(given, error.message());
  return path;
}

// In a folder such as /tmp, only its owner may replace a file.
bool is_kept_for_owner(const fs::path& target, uid_t owner) {
  struct stat folder {};
  const uid_t user = geteuid();
  return stat(target.parent_path().c_str(), &folder) == 0 && (folder.st_mode & S_ISVTX) != 0 &&
         user != 0 && user != owner && user != folder.st_uid;
}

DiskFile open_part(const fs::path& given, const fs::path& target) {
  struct stat older {};
  const bool replaces = stat(target.c_str(), &older) == 0;
  if (!replaces && errno != ENOENT) refuse(given, std::strerror(errno));
  if (replaces && !S_ISREG(older.st_mode)) refuse(given, "it is a folder or a device, not a file");
  if (replaces && access(target.c_str(), W_OK) != 0) refuse(given, std::strerror(errno));

  if (replaces && is_kept_for_owner(target, older.st_uid))
    refuse(given, "it is another user's, in a shared folder");
  // A fixed name lets a job take over what a killed one left. That is safe only under a lock.
  constexpr std::size_t kLongestName = 240;
  const std::string name = printable(given.string());
  const std::string file_name = target.filename();
  const fs::path part = target.parent_path() / ('.' + file_name.substr(0, kLongestName) + ".part");
  std::optional<DiskFile> file;
  if (file_name.size() <= kLongestName)
    file = DiskFile::open_locked(part, DiskFile::Opening::kAny, name);
  if (file && !file->is_locked()) file->remove();
  if (!file || !file->is_locked()) file = DiskFile::create_unique(part, name);
  file->truncate(0);
  file->set_permissions(replaces ? static_cast<fs::perms>(older.st_mode & ACCESSPERMS)
                                 : permissions_for_new_files());
  return std::move(*file);
}

}  // namespace

OutputFile::OutputFile(const fs::path& path)
    : target_(path == kStandardOutput ? path : follow_links(path)),
      file_(path == kStandardOutput ? DiskFile::standard_output() : open_part(path, target_)),
      is_part_(path != kStandardOutput) {}

OutputFile::~OutputFile() {
  if (is_part_) file_.remove();
}

void OutputFile::write_at(std::uint64_t offset, std::string_view bytes) {
  if (offset == size_ && bytes.size() < kTailBytes) {
    if (tail_.size() >= 4 * kTailBytes) flush();
    tail_ += bytes;
  } else {
    flush();
    file_.write(offset, bytes);
  }
  size_ = std::max(size_, offset + bytes.size());
}

std::string OutputFile::read(std::uint64_t offset, std::size_t count) {
  flush();
  return file_.read(offset, count);
}

void OutputFile::flush() {
  file_.write(size_ - tail_.size(), tail_);
  tail_.clear();
}

void OutputFile::settle(bool durably) {
  flush();
  file_.settle(durably && is_part_);
}

void OutputFile::publish() {
  if (is_part_) file_.rename(target_);
  is_part_ = false;
}

void write_whole_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.append(bytes);
  file.settle(false);
  file.publish();
}

}  // namespace mpitrace
