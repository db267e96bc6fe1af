#pragma once

#include "worker/render/kernels.h"

namespace mpitrace {

// Adds the scene's meshes and instances to `built`. The meshes' shape records are appended to those
// of `built.opaque.shapes`.
void build_meshes(const Scene& scene, const Kernel& kernel, int threads, BuiltScene& built);

}  // namespace mpitrace
