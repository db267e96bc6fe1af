#pragma once

#include "common/protocol/renderer.h"
#include "worker/shade/built_scene.h"

namespace mpitrace {

// Makes a renderer with `config.threads` threads, of which the caller is one.
std::unique_ptr<BlockRenderer> make_threaded_renderer(const Batch& batch, BuiltScene built,
                                                      int rank, RankConfig config);

}  // namespace mpitrace
