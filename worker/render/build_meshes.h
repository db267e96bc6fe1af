#pragma once

#include "worker/render/kernels.h"

namespace mpitrace {

// Gives the stage its meshes and placements. Their rows are added to those of the solids' shapes.
void build_meshes(const Scene& scene, const Kernel& kernel, int threads, BuiltScene& built);

}  // namespace mpitrace
