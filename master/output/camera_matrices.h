#pragma once

#include <array>

#include "common/scene/scene.h"

namespace mpitrace {

// One homogeneous coordinate of a transformed point p: dot(gradient, p) + offset.
struct AffineFunction {
  Vec3 gradient;
  double offset = 0;
};
// A projective transform, as its output coordinates x, y, z and w. EXR headers store two.
using ProjectiveTransform = std::array<AffineFunction, 4>;

// In camera space, x points right, y up and z forward.
ProjectiveTransform world_to_camera(const Camera& camera);
// Normalised device coordinates run from (0, 0) at the picture's top left corner to (1, 1) at its
// bottom right.
ProjectiveTransform world_to_ndc(const Camera& camera, Resolution size);

}  // namespace mpitrace
