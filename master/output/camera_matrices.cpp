#include "master/output/camera_matrices.h"

namespace mpitrace {

namespace {

Coordinate seen_from(const Camera& camera, Vec3 along) { return {along, -dot(along, camera.eye)}; }

}  // namespace

Projective world_to_camera(const Camera& camera) {
  return {seen_from(camera, unit(camera.right)),
          seen_from(camera, -unit(camera.down)),
          seen_from(camera, camera.forward),
          {{}, 1}};
}

Projective world_to_ndc(const Camera& camera, Resolution size) {
  const Coordinate depth = seen_from(camera, camera.forward);
  const Coordinate weight =
      camera.projection == Camera::Projection::kPerspective ? depth : Coordinate{{}, 1};
  const auto across = [&](Vec3 step, double centre, int pixels) {
    const Coordinate aside = seen_from(camera, step / dot(step, step) / pixels);
    const double middle = (centre + 0.5) / pixels;
    return Coordinate{aside.along + weight.along * middle, aside.offset + weight.offset * middle};
  };
  return {across(camera.right, camera.centre_x, size.width),
          across(camera.down, camera.centre_y, size.height), depth, weight};
}

}  // namespace mpitrace
