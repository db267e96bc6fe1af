#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "common/protocol/job.h"
#include "common/protocol/messages.h"

namespace mpitrace {

// Renders one camera's blocks on a rank's threads. The thread that owns it is one of them, and
// looks after messages between calls to work(), so no core is set aside for MPI.
class BlockRenderer {
 public:
  virtual ~BlockRenderer() = default;

  virtual Equipment equipment() const = 0;
  virtual void submit(Block block) = 0;

  // Renders a small part of the oldest block. Returns false if there was nothing to start.
  virtual bool work() = 0;

  // Rethrows what went wrong on any of the threads.
  virtual std::optional<Rendered> take_finished() = 0;
};

// The job must outlive the renderer. `fair_threads` serves where the job names no count.
using RendererFactory =
    std::function<std::unique_ptr<BlockRenderer>(const Job& job, int camera, int fair_threads)>;

}  // namespace mpitrace
