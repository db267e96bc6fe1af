#pragma once

#include <array>

#include "common/scene/scene.h"

namespace mpitrace {

// The four homogeneous coordinates of a point's image.
struct Coordinate {
  Vec3 along;
  double offset = 0;
};
using Projective = std::array<Coordinate, 4>;

// x is right, y up and z forward.
Projective world_to_camera(const Camera& camera);
// From 0,0 at the picture's top left corner to 1,1 at its bottom right.
Projective world_to_ndc(const Camera& camera, Resolution size);

}  // namespace mpitrace
