#pragma once

#include <string>

#include "common/base/error.h"
#include "common/mpi/core_share.h"

namespace mpitrace {

inline constexpr int kMasterRank = 0;

// MPI's lifetime. Only the thread that makes it may use anything in this folder. MPI's own errors
// keep their default handling, which ends the whole job.
class World {
 public:
  // Collective.
  World();
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }

  // This rank's part of its node's cores.
  const CoreShare& cores() const { return cores_; }

  static std::string library_version();

  // The last resort, for when the ranks can no longer be told to stop.
  [[noreturn]] static void abort(ExitStatus status);

 private:
  int rank_ = 0;
  int size_ = 1;
  CoreShare cores_;
};

}  // namespace mpitrace
