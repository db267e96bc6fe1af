#pragma once

#include "common/scene/particles/particle_set.h"
#include "worker/kernel/build/build_bricks.h"

namespace mpitrace {

// Appends one or more bricks for the particles, whose spheres `box` holds. For a packed file, only
// the BVH over its bricks is built.
void build_particles(ParticleSet set, const Box& box, const BrickOptions& options,
                     std::vector<Brick>& bricks);

}  // namespace mpitrace
