#include "master/output/output_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>

#include "common/base/hash.h"
#include "common/formats/text/words.h"
#include "master/output/process_tag.h"

namespace mpitrace {
namespace {

namespace fs = std::filesystem;

// Appends of fewer bytes than this are buffered.
constexpr std::size_t kTailBytes = std::size_t{16} << 10U;

constexpr std::string_view kPartSuffix = ".part";
// A hidden name keeps this much of its target's, to leave room for the rest.
constexpr std::size_t kLongestName = 160;

[[noreturn]] void refuse(const fs::path& path, std::string_view cause) {
  throw FileError(fmt::format("cannot write {}: {}", printable(path.string()), cause));
}

// In a sticky folder such as /tmp, only a file's owner may replace it.
bool is_protected_by_sticky_bit(const fs::path& target, uid_t owner) {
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

  if (replaces && is_protected_by_sticky_bit(target, older.st_uid))
    refuse(given, "it is another user's, in a shared folder");
  if (!replaces) return create_part(target, printable(given.string()));
  DiskFile file = create_part(target, printable(given.string()), older.st_mode & ACCESSPERMS);
  file.copy_access_from(target, older);
  return file;
}

}  // namespace

// Unlike fs::weakly_canonical, this also follows a link to a file that does not exist yet.
fs::path follow_links(const fs::path& path, const fs::path& blamed) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  std::error_code ignored;
  while (!error && fs::is_symlink(real, ignored)) {
    real = fs::weakly_canonical(real.parent_path() / fs::read_symlink(real), error);
  }
  if (error) refuse(blamed, error.message());
  return real;
}

DiskFile create_part(const fs::path& target, const std::string& name, mode_t permissions) {
  // The target's name is truncated, so a count keeps names distinct.
  static std::atomic<std::uint64_t> count = 0;
  return DiskFile::create(
      target.parent_path() / fmt::format(".{}.{}-{}{}",
                                         target.filename().string().substr(0, kLongestName),
                                         count++, part_tag(), kPartSuffix),
      name, permissions);
}

fs::path hidden_beside(const fs::path& target, std::string_view suffix) {
  std::string name = target.filename();
  if (name.size() > kLongestName)
    name = fmt::format("{}{:016x}", name.substr(0, kLongestName), hash_of(name));
  return target.parent_path() / fmt::format(".{}{}", name, suffix);
}

bool is_part_of_process(std::string_view name, std::string_view tag) {
  return name.ends_with(fmt::format(".{}{}", tag, kPartSuffix));
}

std::string_view target_of_untagged_part(std::string_view name) {
  if (name.size() <= kPartSuffix.size() || name[0] != '.' || !name.ends_with(kPartSuffix))
    return {};
  return name.substr(1, name.size() - 1 - kPartSuffix.size());
}

OutputFile::OutputFile(const fs::path& path)
    : target_(path == kStandardOutput ? path : follow_links(path, path)),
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

void OutputFile::sync(bool durably) {
  flush();
  file_.sync(durably && is_part_);
}

void OutputFile::publish(bool holds_back) {
  if (is_part_) file_.rename(holds_back ? hidden_beside(target_, kHeldBackSuffix) : target_);
  is_part_ = false;
}

void write_file_atomically(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.append(bytes);
  file.sync(false);
  file.publish();
}

}  // namespace mpitrace
