#include "master/output/camera_matrices.h"

namespace mpitrace {

namespace {

AffineFunction offset_from_eye(const Camera& camera, Vec3 axis) {
  return {axis, -dot(axis, camera.eye)};
}

}  // namespace

ProjectiveTransform world_to_camera(const Camera& camera) {
  return {offset_from_eye(camera, unit(camera.right)),
          offset_from_eye(camera, -unit(camera.down)),
          offset_from_eye(camera, camera.forward),
          {{}, 1}};
}

ProjectiveTransform world_to_ndc(const Camera& camera, Resolution size) {
  const AffineFunction depth = offset_from_eye(camera, camera.forward);
  const AffineFunction w =
      camera.projection == Camera::Projection::kPerspective ? depth : AffineFunction{{}, 1};
  const auto ndc_axis = [&](Vec3 step, double centre, int pixels) {
    const AffineFunction lateral = offset_from_eye(camera, step / dot(step, step) / pixels);
    const double middle = (centre + 0.5) / pixels;
    return AffineFunction{lateral.gradient + w.gradient * middle,
                          lateral.offset + w.offset * middle};
  };
  return {ndc_axis(camera.right, camera.centre_x, size.width),
          ndc_axis(camera.down, camera.centre_y, size.height), depth, w};
}

}  // namespace mpitrace
