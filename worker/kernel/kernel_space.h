#pragma once

#include "common/math/box.h"
#include "common/scene/scene.h"
#include "worker/kernel/vec4f.h"

namespace mpitrace {

// The kernel's coordinates. Floats are finest near zero and squares soon overflow, so the scene is
// moved, in doubles, to where the eye rays start, and scaled by a power of two to a size near 1.
struct KernelSpace {
  Vec3 origin;
  double scale = 1;
  // Depths are measured from the eye along the camera's axis, in the scene's units. `origin` is at
  // the eye, except for a very long lens, where it moves up to just before the first shape in view.
  double origin_depth = 0;
  // Eye rays start at this depth, which is never less than origin_depth or the near clip distance.
  double start_depth = 0;

  Vec3 point(Vec3 in_scene) const { return (in_scene - origin) * scale; }
  Box box(const Box& in_scene) const { return {point(in_scene.low), point(in_scene.high)}; }

  Affine to_scene() const {
    return {{1 / scale, 0, 0}, {0, 1 / scale, 0}, {0, 0, 1 / scale}, origin};
  }

  // Returns the plane as dot(n, x) = d in kernel space, with n in x, y and z, and d in w.
  Vec4f plane(Vec3 unit_normal, Vec3 point_in_scene) const;

  // Returns the packed map from kernel space to an object's space.
  std::array<Vec4f, 3> to_object(const Affine& object_to_scene) const;
};

// Packs a map into the three fields that an ObjectSpace reads. Field i has row i of the matrix in
// x, y and z, and coordinate i of the translation in w.
std::array<Vec4f, 3> pack_affine(const Affine& map);

// `fixed_eye` says that all eye rays of all the pictures start at the camera's eye.
KernelSpace choose_space(const Scene& scene, const Camera& camera, Resolution size, bool fixed_eye);

}  // namespace mpitrace
