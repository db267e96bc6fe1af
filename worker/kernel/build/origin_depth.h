#pragma once

#include <span>

#include "worker/kernel/loose_shapes.h"

namespace mpitrace {

// Returns ViewSpace::origin_depth. The geometries' BVHs, whose nodes have up to `node_width`
// children, must hold all bounded shapes and instances.
double choose_origin_depth(const Camera& camera, Resolution size, std::span<const Geometry> bounded,
                           int node_width, std::span<const LooseShape> loose);

}  // namespace mpitrace
