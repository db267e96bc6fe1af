#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "common/mpi/node_memory.h"
#include "common/protocol/messages.h"
#include "common/scene/scene.h"

namespace mpitrace {

// Renders one picture's blocks on a rank's threads. The thread that owns it is one of them, and
// looks after messages between calls to work(), so no core is set aside for MPI.
class BlockRenderer {
 public:
  virtual ~BlockRenderer() = default;

  virtual RankConfig config() const = 0;
  virtual void take(const Block& block) = 0;
  virtual void take(const StripPart& part) = 0;

  // Renders a small part of the oldest block. Returns false if there was nothing to start.
  virtual bool work() = 0;

  // A WorkRequest, a StripPart or a FinishedStrip. Rethrows what went wrong on any of the threads.
  virtual std::optional<RoutedMessage> next_message() = 0;
};

struct NodeContext {
  const World& world;
  NodeMemory& memory;
};

// With a place, it is collective on the node, and only the leader has the scene; it returns null
// on the others if the leader fails. Without, it works alone. The scene is let go early.
using RendererFactory = std::function<std::unique_ptr<BlockRenderer>(
    const Batch& batch, std::shared_ptr<const Scene> scene, const NodeContext* node_context)>;

}  // namespace mpitrace
