#pragma once

#include "common/protocol/renderer.h"

namespace mpitrace {

// This RendererFactory builds the scene once for the node, and starts this rank's threads on it.
std::unique_ptr<BlockRenderer> set_up_renderer(const Batch& batch, std::unique_ptr<Scene> scene,
                                               std::unique_ptr<BlockRenderer> previous,
                                               const NodeContext* node_context);

}  // namespace mpitrace
