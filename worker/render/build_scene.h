#pragma once

#include "worker/render/build_plan.h"
#include "worker/shade/built_scene.h"

namespace mpitrace {

// Builds the scene for all its views, without buffers. The shapes' memory is given back as they are
// packed.
BuiltScene build_scene(Scene scene, const BuildPlan& plan);

// Builds a copy of the scene for one view, with buffers and caches.
BuiltScene build_scene(const Scene& scene, const View& view, const BuildPlan& plan);

}  // namespace mpitrace
