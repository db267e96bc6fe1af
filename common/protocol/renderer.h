#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "common/mpi/node_memory.h"
#include "common/protocol/messages.h"
#include "common/scene/scene.h"

namespace mpitrace {

// Renders one batch's blocks on a rank's threads. The thread that owns it is one of them, and
// handles messages between calls to work(), so no core is set aside for MPI. The worker implements
// it; the interface lets the master render too.
class BlockRenderer {
 public:
  virtual ~BlockRenderer() = default;

  virtual RankConfig config() const = 0;
  // Returns a renderer for another batch of the same built scene.
  virtual std::unique_ptr<BlockRenderer> renderer_for(const Batch& batch) const = 0;
  virtual void take(const Block& block) = 0;
  virtual void take(const StripPart& part) = 0;

  // Renders one task of the oldest block. Returns false if there was none to start.
  virtual bool work() = 0;

  // Returns an outgoing WorkRequest, StripPart or FinishedStrip. Rethrows what any thread has
  // thrown.
  virtual std::optional<RoutedMessage> next_message() = 0;
};

struct NodeContext {
  const World& world;
  SharedSetUp& memory;
};

// Makes a renderer, from `scene` or, with SceneSource::kKept, from the scene that `previous` has
// built. With a `node_context`, the call is collective on the node, and only the rank that builds
// passes a scene; the other ranks get null if it fails. Without one, the caller builds alone, on
// one thread.
using RendererFactory = std::function<std::unique_ptr<BlockRenderer>(
    const Batch& batch, std::unique_ptr<Scene> scene, std::unique_ptr<BlockRenderer> previous,
    const NodeContext* node_context)>;

}  // namespace mpitrace
