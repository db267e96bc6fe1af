#pragma once

#include "common/protocol/renderer.h"
#include "worker/shade/stage.h"

namespace mpitrace {

std::unique_ptr<BlockRenderer> make_threaded_renderer(const Job& job, Stage stage, int rank,
                                                      Equipment equipment);

}  // namespace mpitrace
