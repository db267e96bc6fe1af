#pragma once

#include "common/formats/sources.h"
#include "common/scene/camera.h"
#include "common/scene/scene.h"

namespace mpitrace {

// Three perpendicular unit vectors at the eye.
struct CameraBasis {
  Vec3 eye;
  Vec3 forward;
  Vec3 right;
  Vec3 up;
};

// Right-handed. Throws SyntaxError at `place` if the three do not fix a view.
CameraBasis look_at(Vec3 eye, Vec3 target, Vec3 up, SourceSpan place);

// The width, at distance 1, that a full angle in radians takes in.
double span_of_angle(double angle);

// With a pixel of that size at distance 1, and `forward` in the middle of the picture.
Camera centred_camera(const CameraBasis& view, double pixel_width, double pixel_height,
                      Resolution size);

}  // namespace mpitrace
