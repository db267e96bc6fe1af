#include "common/formats/lone_camera.h"

namespace mpitrace {
namespace {

constexpr double kFovDegrees = 30;
// The subject fills this fraction of the picture's width or height, whichever is the tighter fit.
constexpr double kFractionFilled = 0.88;

}  // namespace

Affine upright_axes(Axis up) {
  if (up == Axis::kY) return {};
  return up == Axis::kZ ? Affine{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}, {}}
                        : Affine{{0, 1, 0}, {1, 0, 0}, {0, 0, -1}, {}};
}

CameraBasis basis_from(Framing::Direction direction, Axis up) {
  const Affine turn = upright_axes(up) * rotation({0, 1, 0}, radians(direction.azimuth)) *
                      rotation({1, 0, 0}, radians(-direction.elevation));
  return {{}, -turn.z, turn.x, turn.y};
}

Camera framing_camera(const Subject& subject, CameraBasis basis, std::span<const Affine> turns,
                      const Settings& settings) {
  const Resolution size = settings.resolution;
  const bool is_ortho = settings.framing.ortho == Toggle::kOn;
  double pixel = span_of_angle(radians(kFovDegrees)) / std::min(size.width, size.height);
  const double half = kFractionFilled * pixel / 2;

  // Each side of the view is a plane that touches the subject. Without perspective, the picture is
  // as large as one with perspective is at this distance.
  double distance = 0;
  double depth = 0;
  Vec3 target = subject.centre;
  for (const Affine& turn : turns) {
    for (const Vec3 outward :
         {basis.right / (half * size.width), basis.up / (half * size.height)}) {
      const auto distance_for = [&](Vec3 side) {
        return subject.reach(turn.vector(is_ortho ? side : side - basis.forward));
      };
      const double one = distance_for(outward);
      const double other = distance_for(-outward);
      distance = std::max(distance, subject.may_shift ? (one + other) / 2 : std::max(one, other));
      if (subject.may_shift)
        target = target + outward * ((one - other) / 2 / dot(outward, outward));
    }
    if (is_ortho) depth = std::max(depth, subject.reach(turn.vector(-basis.forward)));
  }
  // In a movie, particles may come nearer than they are in the first frame.
  constexpr double kRoomInFront = 4;
  if (is_ortho) pixel *= distance;
  basis.eye = target - basis.forward * std::max(distance, kRoomInFront * depth);
  pixel /= settings.framing.zoom;
  Camera camera = centred_camera(basis, pixel, pixel, size);
  if (is_ortho) camera.projection = Camera::Projection::kOrthographic;
  return camera;
}

}  // namespace mpitrace
