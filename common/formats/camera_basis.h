#pragma once

#include "common/formats/sources.h"
#include "common/scene/camera.h"
#include "common/scene/scene.h"

namespace mpitrace {

// The eye's position, and an orthonormal basis there.
struct CameraBasis {
  Vec3 eye;
  Vec3 forward;
  Vec3 right;
  Vec3 up;
};

// Returns a right-handed basis. Throws SyntaxError at `place` if `target` is the eye, or if `up` is
// zero or parallel to the view direction.
CameraBasis look_at(Vec3 eye, Vec3 target, Vec3 up, SourceSpan place);

// Returns the rigid motion that takes one basis, with its eye, to the other. Both must have the
// same handedness.
Affine motion_between(const CameraBasis& from, const CameraBasis& to);

// Returns the camera with its eye at `eye`, and its directions turned by `turn`.
Camera repositioned(Camera camera, Vec3 eye, const Affine& turn);

// Returns the width that a field of view of `angle` radians covers at distance 1.
double span_of_angle(double angle);

// Returns a camera whose `forward` passes through the picture's centre. The pixel's size is
// measured at distance 1.
Camera centred_camera(const CameraBasis& basis, double pixel_width, double pixel_height,
                      Resolution size);

}  // namespace mpitrace
