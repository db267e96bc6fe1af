#pragma once

#include "common/mpi/shared_file.h"
#include "master/output/disk_file.h"
#include "master/pack/lockstep.h"

namespace mpitrace {

// The part file that all ranks write: by MPI-IO, or directly where the job has none.
class PackedOutput {
 public:
  // The constructor and finish() are collective.
  PackedOutput(const Lockstep& ranks, const std::string& part_file, const std::string& name);

  void write(std::uint64_t offset, std::string_view bytes) {
    shared_ ? shared_->write(offset, bytes) : own_.value().write(offset, bytes);
  }
  void read(std::uint64_t offset, std::span<char> bytes) {
    shared_ ? shared_->read(offset, bytes) : own_.value().read_exactly(offset, bytes);
  }

  // Closes the file. With `is_whole`, it also waits until all ranks' bytes are on the disk.
  void finish(bool is_whole);

 private:
  const Lockstep& ranks_;
  std::optional<DiskFile> own_;
  std::optional<SharedFile> shared_;
};

}  // namespace mpitrace
