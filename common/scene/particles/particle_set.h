#pragma once

#include "common/scene/particles/packed_bricks.h"

namespace mpitrace {

// One frame of a particle file. Its picture depends neither on the particles' order, nor on whether
// they are in memory or in a packed file.
struct ParticleSet {
  // This counts all the frame's particles, shown or not.
  std::uint64_t count = 0;
  // This box lies amid the particles, however far a few have strayed.
  Box core;
  // This box holds what the file's first frame shows.
  Box first_box;

  // Either the shown particles are here,
  std::vector<UninitializedVector<Particle>> chunks;
  // or they are in these bricks of a file, whose spheres the boxes hold.
  PackedFile packed;
  std::vector<PackedBrick> bricks;
  std::vector<Box> brick_boxes;

  bool is_packed() const { return !packed.path.empty(); }
};

}  // namespace mpitrace
