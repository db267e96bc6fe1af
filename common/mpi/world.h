#pragma once

#include <memory>
#include <string>

#include "common/base/error.h"
#include "common/base/time.h"
#include "common/mpi/core_share.h"

namespace mpitrace {

inline constexpr int kMasterRank = 0;

// This rank's node. Its first rank is its leader; the master is one.
struct Node {
  bool leads = true;
  int ranks = 1;
  // This rank's part of the cores, and all that any of the node's ranks is bound to.
  CoreShare share;
  CoreList cores;
};

// MPI's lifetime.
class World {
 public:
  struct Shared;

  // Collective.
  World();
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }
  const Node& node() const { return node_; }

  // Whether srun has started several tasks, and MPI has left this one alone.
  bool is_stranded() const;
  // Whether a second thread may call MPI.
  bool is_threaded() const { return threaded_; }
  Shared& shared() const { return *shared_; }

  // Collective, and the last call.
  void finalize() const;

  // Ends all ranks, where they can no longer end together.
  [[noreturn]] void abort(ExitStatus status) const;

  static std::string library_version();

 private:
  void find_node();

  std::unique_ptr<Shared> shared_;
  int rank_ = 0;
  int size_ = 1;
  bool threaded_ = false;
  Node node_;
};

}  // namespace mpitrace
