#pragma once

#include <array>

#include "common/math/affine.h"
#include "common/math/box.h"
#include "worker/kernel/vec4f.h"

namespace mpitrace {

// The kernel's coordinates. Floats are finest near zero and squares soon overflow, so shapes are
// moved, in doubles, to an origin among them, and scaled by a power of two to a size near 1.
struct KernelSpace {
  Vec3 origin;
  double scale = 1;

  Vec3 point(Vec3 in_scene) const { return (in_scene - origin) * scale; }
  Box box(const Box& in_scene) const { return {point(in_scene.low), point(in_scene.high)}; }

  Affine to_scene() const {
    return {{1 / scale, 0, 0}, {0, 1 / scale, 0}, {0, 0, 1 / scale}, origin};
  }

  // Returns the plane as dot(n, x) = d in kernel space, with n in x, y and z, and d in w.
  Vec4f plane(Vec3 unit_normal, Vec3 point_in_scene) const {
    // A plane that the file puts through the origin must pass through it exactly. If the origin is
    // the eye, half the view would otherwise see the plane.
    constexpr double kRounding = 0x1p-50;
    const double offset = dot(unit_normal, point_in_scene - origin);
    const bool through_origin =
        std::abs(offset) <= kRounding * (max_abs(point_in_scene) + max_abs(origin));
    return make_vec4f(unit_normal, through_origin ? 0 : offset * scale);
  }

  // Returns the packed map from kernel space to an object's space.
  std::array<Vec4f, 3> to_object(const Affine& object_to_scene) const;
};

// Packs a map into the three fields that an ObjectSpace reads. Field i has row i of the matrix in
// x, y and z, and coordinate i of the translation in w.
inline std::array<Vec4f, 3> pack_affine(const Affine& map) {
  return {make_vec4f(map.row(0), map.origin.x), make_vec4f(map.row(1), map.origin.y),
          make_vec4f(map.row(2), map.origin.z)};
}

inline Affine unpack_affine(const Vec4f* fields) {
  const auto& [a, b, c] = std::array{fields[0], fields[1], fields[2]};
  return {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {a.w, b.w, c.w}};
}

inline std::array<Vec4f, 3> KernelSpace::to_object(const Affine& object_to_scene) const {
  return pack_affine(inverse({object_to_scene.x * scale, object_to_scene.y * scale,
                              object_to_scene.z * scale, point(object_to_scene.origin)}));
}

}  // namespace mpitrace
