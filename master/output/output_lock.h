#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "master/output/disk_file.h"

namespace mpitrace {

// Keeps other jobs from a set of files for as long as it lives, on any node and file system.
//
// A job lists the files' names in a lock file of its own in each folder, and then reads the other
// lock files there. Of two jobs, at least one therefore sees the other. A lock file counts while
// its owner holds an fcntl lock on it. Where such locks end at the node, it is a lease: it counts
// while its owner keeps renewing its time.
class OutputLock {
 public:
  // Removes what killed jobs have left. Throws InputError if another job has one of the files.
  explicit OutputLock(const std::vector<std::filesystem::path>& paths);
  ~OutputLock();
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;

  // Throws if the lease has run out, as it may in a suspended job, and another job has taken over.
  void verify() const;

 private:
  struct Folder {
    // The paths as the user gave them, by their names in this folder.
    std::map<std::string, std::string, std::less<>> files;
    std::optional<DiskFile> lock;
  };
  class Rivals;

  void acquire();
  void write_lock_files();
  void remove_lock_files() noexcept;
  void renew(const std::stop_token& stop) const;

  std::map<std::filesystem::path, Folder> folders_;
  std::jthread renewer_;
};

}  // namespace mpitrace
