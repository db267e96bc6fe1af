#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "common/mpi/world.h"

namespace mpitrace {

// Holds bytes that one rank writes once, and that its set-up group's ranks on the node then read.
// They lie in an MPI shared-memory window; where that fails, each rank gets a copy. They are
// aligned to a cache line.
class NodeMemory {
 public:
  explicit NodeMemory(const World& world);
  // The destructor leaves a window open, since freeing it is collective and a rank may be lost.
  ~NodeMemory();

  // Replaces the bytes with those that `write` fills in. The call is collective on the node, and
  // only the arguments of the rank that builds count. If that rank has failed, it passes a size of
  // 0 or `write` returns false, which gives all ranks an empty span.
  std::span<const std::byte> publish(std::size_t size, bool try_window,
                                     const std::function<bool(std::byte*)>& write);

  bool is_shared() const;
  // Frees the bytes. The call is collective on the ranks that share them.
  void close();

 private:
  struct Storage;

  std::byte* open_window(std::size_t size);
  std::byte* allocate_copy(std::size_t size);
  bool all_agree(bool mine) const;

  const World& world_;
  std::unique_ptr<Storage> storage_;
};

// A built scene outlasts its views' buffers, so each has its own memory.
struct SharedSetUp {
  explicit SharedSetUp(const World& world) : scene(world), buffers(world) {}

  void close() {
    scene.close();
    buffers.close();
  }

  NodeMemory scene;
  NodeMemory buffers;
};

}  // namespace mpitrace
