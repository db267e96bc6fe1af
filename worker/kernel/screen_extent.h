#pragma once

#include <span>
#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/view_space.h"

namespace mpitrace {

// What the z-buffer renderer knows of a shape: the pixels that it may cover (the bounds are
// inclusive), and a lower bound on any eye ray's distance to it.
struct ScreenExtent {
  int left, right, top, bottom;
  float nearest;
  Ref ref;
};

// Leaves out the shapes that lie outside the picture or behind the eye. `sorted` orders the rest
// front to back.
std::vector<ScreenExtent> project_extents(const Geometry& geometry, std::span<const Ref> shapes,
                                          const ViewSpace& view_space, const Camera& camera,
                                          Resolution size, bool sorted);

}  // namespace mpitrace
