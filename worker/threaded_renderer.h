#pragma once

#include "common/protocol/renderer.h"
#include "worker/shade/built_scene.h"

namespace mpitrace {

// Makes a renderer with `config.threads` threads, of which the caller is one.
std::unique_ptr<BlockRenderer> make_threaded_renderer(const Batch& batch, BuiltScene built,
                                                      int rank, RankConfig config);

// `renderer` must come from make_threaded_renderer().
const BuiltScene& built_scene_of(const BlockRenderer& renderer);

}  // namespace mpitrace
