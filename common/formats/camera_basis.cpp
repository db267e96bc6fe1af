#include "common/formats/camera_basis.h"

#include "common/formats/diagnostics.h"
#include "common/math/elementary.h"

namespace mpitrace {

CameraBasis look_at(Vec3 eye, Vec3 target, Vec3 up, SourceSpan place) {
  if (eye == target) throw SyntaxError(place, "the camera looks at its own position");
  const Vec3 forward = unit(target - eye);
  constexpr double kRounding = 1e-12;
  if (up == Vec3{} || length(cross(forward, unit(up))) < kRounding) {
    throw SyntaxError(place, "the camera's up direction must not be zero or along its view");
  }
  const Vec3 right = unit(cross(forward, unit(up)));
  return {eye, forward, right, cross(right, forward)};
}

Affine motion_between(const CameraBasis& from, const CameraBasis& to) {
  return Affine{to.right, to.up, to.forward, to.eye} *
         inverse({from.right, from.up, from.forward, from.eye});
}

Camera repositioned(Camera camera, Vec3 eye, const Affine& turn) {
  camera.eye = eye;
  for (Vec3* direction :
       {&camera.forward, &camera.right, &camera.down, &camera.lens.right, &camera.lens.down})
    *direction = turn.vector(*direction);
  return camera;
}

double span_of_angle(double angle) { return 2 * portable::tan(angle / 2); }

Camera centred_camera(const CameraBasis& basis, double pixel_width, double pixel_height,
                      Resolution size) {
  return {basis.eye,
          basis.forward,
          basis.right * pixel_width,
          basis.up * -pixel_height,
          (size.width - 1) / 2.0,
          (size.height - 1) / 2.0};
}

}  // namespace mpitrace
