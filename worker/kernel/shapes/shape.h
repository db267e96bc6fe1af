#pragma once

#include <array>

#include "common/scene/bounds.h"
#include "worker/kernel/hull.h"
#include "worker/kernel/kernel_space.h"
#include "worker/kernel/rays.h"
#include "worker/kernel/records.h"

// Each file in this folder is a struct that teaches the kernel one shape, and kinds.h lists them.
//
//   using Source                         the scene's type for it
//   kFlat                                whether a ray that passes through cannot meet it again
//   kBounded                             false if every ray is to be tested against it
//   kSmooth                              true if it has a shading_normal(record, point) too
//   pack(source, space)                  its record, as an array of rows
//   hull(source)                         a Hull, if a ball around its box is too loose a one
//   intersect(record, rays)              the first crossing of each ray
//   surface(record, point)               its Surface there
//
// A shape must be convex or flat, and must report no crossing farther from it than a few rounding
// errors of the coordinates involved: that is what makes pixels independent of the BVH.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

struct Surface {
  // Has unit length, and points outward.
  Float3 normal;
  // A length, beside the coordinates themselves, with which the shape's rounding errors grow.
  Float size = 0.0F;
};

// The defaults.
struct SolidShape {
  static constexpr bool kFlat = false;
  static constexpr bool kBounded = true;
  static constexpr bool kSmooth = false;

  // Where several structs have one Source, a shape goes to the first that takes it.
  template <class Source>
  static bool takes(const Source& /*source*/, const KernelSpace& /*space*/) {
    return true;
  }

  template <class Source>
  static Hull hull(const Source& source) {
    const Box box = bounds(source);
    return {{box.centre()}, length(box.size()) / 2};
  }
};

// Row 0 of a flat shape is its plane. Shapes in one plane thus get the very same distances.
struct FlatShape : SolidShape {
  static constexpr bool kFlat = true;

  template <class Record>
  HWY_INLINE static Hit intersect_plane(const Record& shape, const Rays& rays) {
    const auto [normal, offset] = shape.field(0);
    const Float distance = (offset - dot(normal, rays.origin)) / dot(normal, rays.direction);
    return {distance > 0.0F, distance};
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& shape, const Float3& /*point*/) {
    return {shape.field(0).xyz, 0.0F};
  }
};

// Rows 0 to 2 of a placed shape map the kernel's space into the shape's own space.
struct ObjectSpace {
  Vec4fLanes x, y, z;

  template <class Record>
  HWY_INLINE explicit ObjectSpace(const Record& shape, int first_field = 0)
      : x(shape.field(first_field)),
        y(shape.field(first_field + 1)),
        z(shape.field(first_field + 2)) {}

  HWY_INLINE Float3 vector(const Float3& v) const {
    return {dot(x.xyz, v), dot(y.xyz, v), dot(z.xyz, v)};
  }

  HWY_INLINE Float3 point(const Float3& p) const { return vector(p) + Float3{x.w, y.w, z.w}; }

  // Stays perpendicular to the surface under uneven scaling and shear. Not of unit length.
  HWY_INLINE Float3 normal_to_world(const Float3& n) const {
    return x.xyz * n.x + y.xyz * n.y + z.xyz * n.z;
  }
};

// The first end of a chord around the distance `middle`. A ray that misses has a negative square.
HWY_INLINE Hit intersect_chord(Float middle, Float half_chord_squared) {
  const Mask hit = half_chord_squared > 0.0F;
  if (!any(hit)) return no_hit();
  const Float half_chord = sqrt(abs(half_chord_squared));
  return first_ahead(hit, middle - half_chord, middle + half_chord);
}

struct Roots {
  Float lower;
  Float upper;
};

// Solves a t^2 + 2 b t + c = 0 without cancellation, given b^2 - a c. One root is infinite if a =
// 0.
HWY_INLINE Roots solve_quadratic(Float a, Float b, Float c, Float discriminant) {
  const Float q = -(b + with_sign_of(sqrt(abs(discriminant)), b));
  const Float first = q / a;
  const Float second = c / q;
  return {min(second, first), max(second, first)};
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
