#include "master/output/output_lock.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <memory>
#include <random>

#include "common/base/error.h"
#include "common/base/process.h"
#include "common/base/sleep_unless_stopped.h"
#include "common/base/time.h"
#include "common/formats/text/words.h"
#include "master/output/folder_listing.h"
#include "master/output/output_file.h"
#include "master/output/output_names.h"
#include "master/output/process_tag.h"

// A lock file is `.mpitrace.TAG.lock`. It holds a description of its owner, and then the locked
// files' names. Each of these ends with a zero byte. A read-only one is no longer lent.
namespace mpitrace {
namespace {

constexpr std::string_view kLockPrefix = ".mpitrace.";
constexpr std::string_view kLockSuffix = ".lock";
constexpr double kRenewalSeconds = 2;
constexpr double kLeaseSeconds = 10;
// The ranks of a killed job can outlive its launcher by a moment.
constexpr double kSecondsToWaitForAJob = 3;

std::string lock_name_of(std::string_view tag) {
  return fmt::format("{}{}{}", kLockPrefix, tag, kLockSuffix);
}

// Each folder's lock file stays open, and a movie may have a folder for each scene.
void allow_open_files(std::size_t more) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_cur < limit.rlim_max)
    limit.rlim_cur = std::min(limit.rlim_max, limit.rlim_cur + more);
  setrlimit(RLIMIT_NOFILE, &limit);
}

void remove_parts(const std::filesystem::path& folder, const std::set<std::string>& names,
                  std::string_view tag) {
  for (const std::string& name : names) {
    if (is_part_of_process(name, tag)) unlink((folder / name).c_str());
  }
}

// Returns the process tag in a lock file's name, or an empty string for any other name.
std::string_view tag_of_lock(std::string_view name) {
  const std::size_t fixed = kLockPrefix.size() + kLockSuffix.size();
  if (name.size() <= fixed || !name.starts_with(kLockPrefix) || !name.ends_with(kLockSuffix))
    return {};
  return name.substr(kLockPrefix.size(), name.size() - fixed);
}

}  // namespace

// Tracks other jobs' lock files across the rounds of acquire().
class OutputLock::OtherLocks {
 public:
  // Removes the files that dead jobs have left, and returns whether the folder's outputs are free.
  // Throws InputError if a live job still holds an output after kSecondsToWaitForAJob.
  bool clean_and_check(const std::filesystem::path& path, const Folder& folder) {
    const std::set<std::string> names = names_in(path, ".");
    // Our lock file has just been written, so it gives the time on the file system's clock.
    const double now = folder.lock->modified_s();
    bool is_free = true;
    for (const std::string& name : names) {
      const std::string_view tag = tag_of_lock(name);
      if (tag.empty() || name == folder.lock->path().filename()) continue;
      const LockState state = classify(path / name, tag, folder, now);
      is_free &= state != LockState::kConflict;
      if (state != LockState::kAbandoned) continue;
      // The lock file is removed first, so that a suspended owner who wakes sees that it has lost
      // the lock.
      unlink((path / name).c_str());
      remove_parts(path, names, tag);
    }
    if (is_free) remove_untagged_parts(path, folder, names);
    return is_free;
  }

  // Forgets the lock files that have not conflicted with ours since the last call.
  void end_round() { earlier_ = std::exchange(current_, {}); }

 private:
  enum class LockState : std::uint8_t { kNoConflict, kConflict, kAbandoned };

  struct Observation {
    Stopwatch since_first;
    double first_modified_s = 0;
  };

  [[noreturn]] static void refuse(const std::string& file, std::string_view owner) {
    throw InputError(fmt::format("cannot write {}: another job is writing it ({})", printable(file),
                                 printable(owner)));
  }

  // A job of 0.1.0 has no lock file. It locks its part files with flock.
  static void remove_untagged_parts(const std::filesystem::path& path, const Folder& folder,
                                    const std::set<std::string>& names) {
    for (const std::string& name : names) {
      const auto ours = folder.files.find(target_of_untagged_part(name));
      if (ours == folder.files.end()) continue;
      const std::optional<DiskFile> part = DiskFile::open_for_reading(path / name);
      if (part && part->is_flocked()) refuse(ours->second, "mpitrace 0.1.0");
      unlink((path / name).c_str());
    }
  }

  LockState classify(const std::filesystem::path& path, std::string_view tag, const Folder& folder,
                     double now) try {
    const std::optional<DiskFile> file = DiskFile::open_for_reading(path);
    if (!file) return LockState::kNoConflict;
    const bool is_locked = file->is_locked_by_another();
    if (!is_locked && is_known_to_have_ended(tag)) return LockState::kAbandoned;

    // An owner that has not written its list of names yet will see our lock file afterwards.
    const std::string text = file->read(0, file->size());
    const std::string* contested = nullptr;
    for (std::size_t end = text.find('\0'); contested == nullptr && end != std::string::npos;) {
      const std::size_t start = end + 1;
      end = text.find('\0', start);
      const auto ours = folder.files.find(std::string_view(text).substr(start, end - start));
      if (end != std::string::npos && ours != folder.files.end()) contested = &ours->second;
    }
    if (contested == nullptr) return LockState::kNoConflict;

    const double modified = file->modified_s();
    const Observation first = earlier_.try_emplace(path, Observation{{}, modified}).first->second;
    current_.emplace(path, first);
    const double waited = first.since_first.seconds();
    // The owner shows no sign of life, so its lease runs out by the file's age or by our own wait.
    // The wait covers a file whose time lies in the future.
    if (!is_locked && modified == first.first_modified_s)
      return std::max(now - modified, waited) > kLeaseSeconds ? LockState::kAbandoned
                                                              : LockState::kConflict;
    if (waited < kSecondsToWaitForAJob) return LockState::kConflict;
    refuse(*contested, text.substr(0, text.find('\0')));
  } catch (const FileError&) {
    // On NFS, an open file cannot be read once its owner has removed it.
    return LockState::kNoConflict;
  }

  std::map<std::filesystem::path, Observation> earlier_;
  std::map<std::filesystem::path, Observation> current_;
};

OutputLock::OutputLock(const std::vector<std::filesystem::path>& paths) try {
  // Each folder's links are followed only once, since an animation has many files in few folders.
  std::map<std::filesystem::path, std::filesystem::path> real_folders;
  for (const std::filesystem::path& path : paths) {
    const auto [folder, is_new] = real_folders.try_emplace(path.parent_path());
    std::error_code ignored;
    const bool is_link = std::filesystem::is_symlink(path, ignored);
    if (is_new) folder->second = follow_links(path.parent_path() / ".", path);
    const std::filesystem::path target =
        is_link ? follow_links(path, path) : folder->second / path.filename();
    Folder& locked = folders_[target.parent_path()];
    if (!locked.files.emplace(target.filename(), path).second) refuse_named_twice(path);
    if (is_new || is_link)
      lock_files_.emplace((is_link ? target : path).parent_path() / lock_name_of(process_tag()),
                          path);
  }
  allow_open_files(folders_.size());
  try {
    acquire();
    // A simulated rank cannot start a thread.
    if (!folders_.empty() && !is_simulated())
      renewer_ = std::jthread([this](const std::stop_token& stop) { renew(stop); });
  } catch (...) {
    remove_lock_files();
    throw;
  }
} catch (const FileError& error) {
  throw InputError(error.what());
}

OutputLock::OutputLock(LockFiles lock_files, Borrowed /*unused*/)
    : lock_files_(std::move(lock_files)), is_borrowed_(true) {}

OutputLock OutputLock::borrow(const std::vector<std::filesystem::path>& paths,
                              std::string_view tag) {
  LockFiles lock_files;
  for (const std::filesystem::path& path : paths)
    lock_files.emplace(follow_links(path, path).parent_path() / lock_name_of(tag), path);
  return {std::move(lock_files), Borrowed{}};
}

void OutputLock::add(const std::vector<std::filesystem::path>& paths) const {
  for (const std::filesystem::path& path : paths) {
    const std::filesystem::path target = follow_links(path, path);
    const auto folder = folders_.find(target.parent_path());
    if (folder == folders_.end()) continue;
    const DiskFile& lock = *folder->second.lock;
    lock.write(lock.size(), target.filename().native() + '\0');
  }
}

void OutputLock::fence_off_borrowers() const {
  std::error_code unsupported;
  for (const auto& [path, folder] : folders_) {
    std::filesystem::permissions(folder.lock->path(), std::filesystem::perms::owner_write,
                                 std::filesystem::perm_options::remove, unsupported);
  }
  for (const auto& [path, folder] : folders_)
    remove_parts(path, names_in(path, "."), process_tag());
}

OutputLock::~OutputLock() {
  // The thread must end before the files that it touches are closed.
  renewer_ = {};
  remove_lock_files();
}

void OutputLock::acquire() {
  std::minstd_rand generator(std::random_device{}());
  for (OtherLocks other_locks;; other_locks.end_round()) {
    const Stopwatch round_clock;
    write_lock_files();
    bool is_free = true;
    for (const auto& [path, folder] : folders_)
      is_free &= other_locks.clean_and_check(path, folder);
    if (is_free) return;
    // Jobs that start together see each other, so each withdraws for a random time.
    remove_lock_files();
    constexpr double kShortestPause = 0.02;
    sleep_seconds(std::max(kShortestPause, 4 * round_clock.seconds()) *
                  std::uniform_real_distribution(1.0, 3.0)(generator));
  }
}

void OutputLock::write_lock_files() {
  for (auto& [path, folder] : folders_) {
    folder.lock = DiskFile::create(path / lock_name_of(process_tag()),
                                   printable(folder.files.begin()->second));
    folder.lock->try_lock();
    std::string text = fmt::format("process {} on {}", getpid(), host_name()) + '\0';
    for (const auto& [name, given] : folder.files) text += name + '\0';
    folder.lock->write(0, text);
    folder.lock->sync(false);
  }
}

void OutputLock::remove_lock_files() noexcept {
  for (auto& [path, folder] : folders_) {
    if (folder.lock) folder.lock->remove();
    folder.lock.reset();
  }
}

void OutputLock::renew(const std::stop_token& stop) const {
  while (sleep_unless_stopped(kRenewalSeconds, stop)) {
    for (const auto& [path, folder] : folders_) folder.lock->touch();
  }
}

void OutputLock::verify() const {
  for (const auto& [path, output] : lock_files_) {
    struct stat status {};
    const bool is_ours = stat(path.c_str(), &status) == 0
                             ? !is_borrowed_ || (status.st_mode & S_IWUSR) != 0
                             : errno != ENOENT;
    if (is_ours) continue;
    throw std::runtime_error(
        fmt::format("cannot write {}: another job has taken it over, or has removed {}",
                    printable(output), printable(path.filename().string())));
  }
}

}  // namespace mpitrace
