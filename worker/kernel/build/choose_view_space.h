#pragma once

#include <span>

#include "worker/kernel/build/choose_spaces.h"
#include "worker/kernel/loose_shapes.h"
#include "worker/kernel/view_space.h"

namespace mpitrace {

// Returns the space for a camera's rays, which is one of the scene's if any is accurate where they
// start. `first_bricks` has each space's first brick, or kNoBrick.
ViewSpace choose_view_space(const Camera& camera, double origin_depth, const SceneSpaces& scene,
                            std::span<const std::uint32_t> first_bricks,
                            std::span<const LooseShape> loose);

}  // namespace mpitrace
