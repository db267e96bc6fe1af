#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "common/mpi/world.h"

namespace mpitrace {

// Bytes that a node's leader writes once, and that all its ranks then read. They lie in an MPI
// shared window; where that fails, each rank gets a copy. They start a cache line.
class NodeMemory {
 public:
  explicit NodeMemory(const World& world);
  // It leaves a window open, since a rank may be lost.
  ~NodeMemory();

  // Collective on the node, and ends the use of the last bytes. Only the leader's arguments count.
  // Its size of 0 says that it has failed, and gives all an empty span.
  std::span<const std::byte> publish(std::size_t size, bool try_window,
                                     const std::function<void(std::byte*)>& write);

  bool is_shared() const;
  // Collective on the node, and ends the use of the last bytes.
  void close();

 private:
  struct Holding;

  std::byte* open_window(std::size_t size);
  std::byte* allocate_copy(std::size_t size);
  bool all_agree(bool mine) const;

  const World& world_;
  std::unique_ptr<Holding> holding_;
};

}  // namespace mpitrace
