#pragma once

#include <memory>

#include "common/protocol/block_renderer.h"

namespace mpitrace {

// A RendererFactory.
std::unique_ptr<BlockRenderer> make_block_renderer(const Job& job, int camera, int fair_threads);

}  // namespace mpitrace
