#pragma once

#include "worker/kernel/build/build_bricks.h"
#include "worker/shade/built_scene.h"

namespace mpitrace {

// Adds bricks for the scene's meshes, whose shapes it takes, to those of `built`. Then builds the
// instances of all the bricks, and the top-level BVHs. `objects` counts the scene's other objects.
void build_instances(Scene& scene, std::uint64_t objects, const BrickOptions& options,
                     BuiltScene& built);

}  // namespace mpitrace
