#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "master/output/disk_file.h"

namespace mpitrace {

// Locks a set of output files against other jobs while it lives, on any node and file system.
//
// A job lists the files' names in a lock file of its own in each folder, and then reads the other
// lock files there. Of two jobs, at least one therefore sees the other. A lock file is valid while
// its owner holds an fcntl lock on it. Where fcntl locks are local to a node, the file is a lease
// (Gray and Cheriton 1989): it is valid while its owner keeps renewing its modification time.
class OutputLock {
 public:
  // Maps each folder's lock file, by the path that the user gave for the folder, to an output
  // there.
  using LockFiles = std::map<std::filesystem::path, std::string>;

  // Removes the files that killed jobs have left. Throws InputError if another job has locked one
  // of the paths, or if two of them lead to one file.
  explicit OutputLock(const std::vector<std::filesystem::path>& paths);
  ~OutputLock();
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;

  // Returns a stand-in for the lock that the master, with that tag, holds on these paths. It serves
  // only verify().
  static OutputLock borrow(const std::vector<std::filesystem::path>& paths, std::string_view tag);

  // Keeps jobs that start later from further paths, in the folders of the first ones.
  void add(const std::vector<std::filesystem::path>& paths) const;

  const LockFiles& lock_files() const { return lock_files_; }
  // Makes verify() fail on every borrowed lock, and then removes this job's part files. This
  // fences off a lost rank that wakes, while the lock still holds against other jobs.
  void fence_off_borrowers() const;

  // Throws if our lock file is gone. Another job removes it once the lease has run out, as it may
  // while this job is suspended. A borrowed lock also throws after fence_off_borrowers().
  void verify() const;

 private:
  struct Folder {
    // Maps each file's name in this folder to its path as the user gave it.
    std::map<std::string, std::string, std::less<>> files;
    std::optional<DiskFile> lock;
  };
  class OtherLocks;
  struct Borrowed {};

  OutputLock(LockFiles lock_files, Borrowed /*unused*/);
  void acquire();
  void write_lock_files();
  void remove_lock_files() noexcept;
  void renew(const std::stop_token& stop) const;

  LockFiles lock_files_;
  bool is_borrowed_ = false;
  std::map<std::filesystem::path, Folder> folders_;
  std::jthread renewer_;
};

}  // namespace mpitrace
