#pragma once

#include "worker/kernel/instances.h"
#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The map from the rays' space to that of an instance's brick.
struct InstanceSpace {
  // Only the linear part of this is the map's.
  ObjectSpace rows;
  Float3 position;

  template <class Record>
  HWY_INLINE InstanceSpace(const Record& record, const SplitPoint& origin)
      : rows(record),
        position((Float3{rows.x.w, rows.y.w, rows.z.w} - splat(origin.rounded)) +
                 (record.field(kInstanceRemainderField).xyz - splat(origin.remainder))) {}

  HWY_INLINE Float3 point(const Float3& at) const { return rows.vector(at - position); }

  // Takes a normal into the brick's space, by the inverse transpose.
  HWY_INLINE Float3 normal(const Float3& n) const {
    // The rows are scaled first, so that their products stay in range.
    const Float scale = 1.0F / max_abs(rows.x.xyz);
    const Float3 x = rows.x.xyz * scale;
    const Float3 y = rows.y.xyz * scale;
    const Float3 z = rows.z.xyz * scale;
    const Float3 along{dot(cross(y, z), n), dot(cross(z, x), n), dot(cross(x, y), n)};
    return unit(along * copy_sign(1.0F / max_abs(along), dot(x, cross(y, z))));
  }

  struct ObjectRays {
    Rays rays;
    // Along each ray, a unit of distance in kernel space is this long in object space.
    Float stretch;
  };

  // Takes the rays in `lanes` into the brick's space. `info` is the record's kInstanceInfoField.
  HWY_INLINE ObjectRays transform(const Rays& rays, Mask lanes, const Vec4fLanes& info) const {
    const Float3 step = rows.vector(rays.direction);
    const Float stretch = select(equal(info.xyz.z, 0.0F), 1.0F, sqrt(dot(step, step)));
    // t_max is raised a little, so that rounding cannot hide a hit that would beat the closest so
    // far.
    const Float t_max = min(rays.t_max * stretch * (1 + 0x1p-20F), kFarT);
    return {{point(rays.origin), step * (1.0F / stretch), select(lanes, t_max, kInactive), kNoRef,
             kNoRef},
            stretch};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
