#pragma once

#include <array>

#include "common/scene/bounds.h"
#include "worker/kernel/hull.h"
#include "worker/kernel/kernel_space.h"
#include "worker/kernel/rays.h"
#include "worker/kernel/records.h"

// Each shape is a struct with the members below, and kinds.h lists the structs.
//
//   using Source                   the scene's type for the shape
//   kFlat                          true if no ray that leaves it can hit it again
//   kBounded                       false for a loose shape, which every ray tests
//   pack(source, space)            its record, as an array of fields
//   unpack(table, record)          a bounded shape as the record has it, in the record's space
//   hull(source)                   its Hull, if the sphere around its box is too loose
//   intersect(record, rays)        each ray's Hit; it may also take a RayShear
//   surface(record, point)         its Surface at a hit point; it may take the rays instead
//
// A shape must be convex or flat. It must report no hit that is farther from it than a few rounding
// errors of the coordinates involved: that is what makes pixels independent of the BVH.
//
// Records are in their brick's kernel space. Each shape's file has a diagram of its
// record, with "-" for an unused value.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

struct Surface {
  // The geometric normal has unit length, and points outward.
  Float3 normal;
  // The shape's rounding errors grow with this length, as well as with the point's coordinates.
  Float size = 0.0F;
};

// The base of every shape's struct.
struct ShapeDefaults {
  static constexpr bool kFlat = false;
  static constexpr bool kBounded = true;

  template <class Source>
  static Hull hull(const Source& source) {
    const Box box = bounds(source);
    return {{box.centre()}, length(box.size()) / 2};
  }
};

// Field 0 of a flat shape is its plane, dot(normal, point) = offset. Coplanar shapes thus get
// exactly the same distances.
struct FlatShape : ShapeDefaults {
  static constexpr bool kFlat = true;

  template <class Record>
  HWY_INLINE static Hit intersect_plane(const Record& record, const Rays& rays) {
    const auto [normal, offset] = record.field(0);
    const Float distance = (offset - dot(normal, rays.origin)) / dot(normal, rays.direction);
    return {distance > 0.0F, distance};
  }

  template <class Record>
  HWY_INLINE static Surface surface(const Record& record, const Float3& /*point*/) {
    return {record.field(0).xyz, 0.0F};
  }
};

// An affine map, read from three fields that pack_affine() made. Usually they are fields 0 to 2 of
// a shape, and map kernel space to its object space.
struct ObjectSpace {
  Vec4fLanes x, y, z;

  HWY_INLINE ObjectSpace(const Vec4fLanes& x_row, const Vec4fLanes& y_row, const Vec4fLanes& z_row)
      : x(x_row), y(y_row), z(z_row) {}

  template <class Record>
  HWY_INLINE explicit ObjectSpace(const Record& record, int first_field = 0)
      : x(record.field(first_field)),
        y(record.field(first_field + 1)),
        z(record.field(first_field + 2)) {}

  HWY_INLINE Float3 vector(const Float3& v) const {
    return {dot(x.xyz, v), dot(y.xyz, v), dot(z.xyz, v)};
  }

  HWY_INLINE Float3 point(const Float3& p) const { return vector(p) + Float3{x.w, y.w, z.w}; }

  // Takes a normal back out of object space, by the transpose. The result is not normalized.
  HWY_INLINE Float3 normal_to_world(const Float3& n) const {
    return x.xyz * n.x + y.xyz * n.y + z.xyz * n.z;
  }
};

// Returns the ends of a chord that is centred at the distance `middle`. For a ray that misses,
// `half_chord_squared` is negative.
HWY_INLINE Hit ends_of_chord(Float middle, Float half_chord_squared) {
  const Float half_chord = sqrt(abs(half_chord_squared));
  return first_ahead(half_chord_squared > 0.0F, middle - half_chord, middle + half_chord);
}

// Does the same, but returns early if all rays miss.
HWY_INLINE Hit intersect_chord(Float middle, Float half_chord_squared) {
  return any(half_chord_squared > 0.0F) ? ends_of_chord(middle, half_chord_squared) : no_hit();
}

struct Roots {
  Float lower;
  Float upper;
};

// Solves a t^2 + 2 b t + c = 0 without cancellation, given the discriminant b^2 - a c. One root is
// infinite if a = 0.
HWY_INLINE Roots solve_quadratic(Float a, Float b, Float c, Float discriminant) {
  const Float q = -(b + copy_sign(sqrt(abs(discriminant)), b));
  const Float first = q / a;
  const Float second = c / q;
  return {min(second, first), max(second, first)};
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
