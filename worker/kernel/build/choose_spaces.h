#pragma once

#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/build/viewpoints.h"
#include "worker/kernel/kernel_space.h"

namespace mpitrace {

// The kernel spaces of a scene, which serve all its views. The main space lies amid the small
// shapes. Shapes that are too small for floats at their distance from there get further spaces, of
// the same scale, and so do those around a viewpoint from which the rounding would show.
struct SceneSpaces {
  // The main space comes first.
  std::vector<KernelSpace> spaces;
  // This is the least size of a bounded shape or instance, or infinity if there is none.
  double smallest_size = 0;
};

struct ShapesInSpaces : SceneSpaces {
  // Each space has its set of blocks.
  std::vector<std::vector<ShapeBlock>> blocks;
};

// Takes the scene's blocks, which must hold no loose shapes. If the scene has only those, it is
// scaled by their extent.
ShapesInSpaces choose_spaces(Scene& scene, const Viewpoints& viewpoints, double loose_extent,
                             int threads);

}  // namespace mpitrace
