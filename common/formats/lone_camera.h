#pragma once

#include <functional>

#include "common/formats/camera_basis.h"
#include "common/formats/settings/settings.h"

// The camera of a model or a particle file that is given alone.
namespace mpitrace {

inline constexpr Rgb kLoneBackground = {0.11F, 0.12F, 0.14F};

// Returns the map from axes that point right, up, and at an eye in front, to the scene's.
Affine upright_axes(Axis up);

// Returns the basis of an eye that looks at the origin from that direction. Its `eye` is 0.
CameraBasis basis_from(Framing::Direction direction, Axis up);

struct Subject {
  Vec3 centre;
  // Returns the greatest dot product of a direction with the subject's points, less the centre.
  std::function<double(Vec3)> reach;
  // If this is set, the camera may look past the centre, to leave equal margins.
  bool may_shift = false;
};

// Returns a camera that looks at the subject's centre along `basis`, and sees all of it at a zoom
// of 1. It would also if it were turned by any of `turns`.
Camera framing_camera(const Subject& subject, CameraBasis basis, std::span<const Affine> turns,
                      const Settings& settings);

}  // namespace mpitrace
