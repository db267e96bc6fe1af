#pragma once

#include "worker/kernel/instances.h"

namespace mpitrace {

// The kernel space in which one view's rays are traced, and where they start.
struct ViewSpace {
  KernelSpace space;
  // This brick lies in `space`, and is traced directly. The others are traced as instances.
  std::uint32_t brick = kNoBrick;
  // Depths are measured from the eye along the camera's axis, in the scene's units. Eye rays are
  // aimed from this depth, which is 0 except for a very long lens. There it lies just before the
  // first shape in view, since floats at the eye would be coarser than a pixel.
  double origin_depth = 0;
  // Eye rays start at this depth, which is never less than origin_depth or the near clip distance.
  double start_depth = 0;
};

}  // namespace mpitrace
