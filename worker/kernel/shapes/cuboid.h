#pragma once

#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A cuboid, which is where three slabs overlap. Slab i is low_i <= dot(normal_i, point) <= high_i.
//
//   field  x, y, z                w
//   0..2   unit normal i          high_i
//   3      low_0, low_1, low_2    -
struct CuboidShape : ShapeDefaults {
  using Source = Cuboid;

  static std::array<Vec4f, 4> pack(const Cuboid& cuboid, const KernelSpace& space) {
    const Affine& map = cuboid.to_world;
    const auto face = [&](Vec3 half_axis, double side) {
      return space.plane(unit(half_axis), map.origin + half_axis * side);
    };
    return {face(map.x, 1), face(map.y, 1), face(map.z, 1),
            Vec4f{face(map.x, -1).w, face(map.y, -1).w, face(map.z, -1).w, 0}};
  }

  static Cuboid unpack(const Vec4f* /*table*/, const Vec4f* record) {
    const Affine normals{xyz_of(record[0]), xyz_of(record[1]), xyz_of(record[2]), {}};
    const Box slabs{xyz_of(record[3]), {record[0].w, record[1].w, record[2].w}};
    const Vec3 half = slabs.size() * 0.5;
    return {{normals.x * half.x, normals.y * half.y, normals.z * half.z,
             normals.vector(slabs.centre())}};
  }

  static Hull hull(const Cuboid& cuboid) { return Hull::around(cuboid); }

  template <class Record>
  HWY_INLINE static Hit intersect(const Record& record, const Rays& rays) {
    const Passage passage(record, rays);
    const Mask hit =
        (passage.enter.distance <= passage.leave.distance) & (passage.leave.distance > 0.0F);
    if (!any(hit)) return no_hit();
    // This division gives a face the same distance as a flat shape in its plane.
    const Crossing first = passage.first_ahead();
    const Float distance = first.gap / first.cosine;
    // A ray that enters by an edge or a corner may get a face that a neighbouring cuboid hides. The
    // neighbour is then hit too, in fewer slabs at once, and must win.
    constexpr float kRounding = 0x1p-21F;
    Float delay = -kRounding;
    for (const Float entry : passage.entries)
      delay = delay + select(entry > distance * (1 - kRounding), kRounding, 0.0F);
    return {
        hit, distance + distance * max(delay, 0.0F),
        select(passage.enter.distance > 0.0F, passage.leave.gap / passage.leave.cosine, kInfinity)};
  }

  // Near an edge, the hit point alone would not tell the face.
  template <class Record>
  HWY_INLINE static Surface surface(const Record& record, const Rays& rays) {
    const Passage passage(record, rays);
    // A hit clearly beyond the entry is the exit, which shows where a clip plane cuts the entry
    // away.
    const Mask enters = rays.t_max < passage.enter.distance * (1 + 0x1p-16F);
    const Crossing face = passage.leave.unless(enters, passage.enter);
    const Mask outward = select(enters, -face.cosine, face.cosine) > 0.0F;
    return {select(outward, face.normal, -face.normal), 0.0F};
  }

 private:
  // A ray crosses a face's plane at about `distance`, which is gap / cosine.
  struct Crossing {
    Float distance;
    Float gap;
    Float cosine;
    Float3 normal;

    HWY_INLINE Crossing unless(Mask lanes, const Crossing& other) const {
      return {select(lanes, other.distance, distance), select(lanes, other.gap, gap),
              select(lanes, other.cosine, cosine), select(lanes, other.normal, normal)};
    }
  };

  // A ray is in all three slabs from `enter` to `leave`.
  struct Passage {
    Crossing enter;
    Crossing leave;
    // The ray enters each slab at about this distance.
    std::array<Float, 3> entries;

    template <class Record>
    HWY_INLINE Passage(const Record& record, const Rays& rays)
        : enter{-kInfinity, 0.0F, 1.0F, all3(0.0F)}, leave{kInfinity, 0.0F, 1.0F, all3(0.0F)} {
      const Float3 lows = record.field(3).xyz;
      entries = {clip(record.field(0), lows.x, rays), clip(record.field(1), lows.y, rays),
                 clip(record.field(2), lows.z, rays)};
    }

    // Returns the entry. A ray that runs in a face's plane gets NaN, which clips nothing.
    HWY_INLINE Float clip(const Vec4fLanes& slab, Float low, const Rays& rays) {
      const auto& [normal, high] = slab;
      const Float height = dot(normal, rays.origin);
      const Float cosine = dot(normal, rays.direction);
      const Float inv_cosine = 1.0F / cosine;
      const Mask rises = as_bits(cosine) < 1U << 31U;
      const Float to_near = select(rises, low, high) - height;
      const Float to_far = select(rises, high, low) - height;
      const Crossing near{to_near * inv_cosine, to_near, cosine, normal};
      const Crossing far{to_far * inv_cosine, to_far, cosine, normal};
      enter = enter.unless(near.distance > enter.distance, near);
      leave = leave.unless(far.distance < leave.distance, far);
      return near.distance;
    }

    HWY_INLINE Crossing first_ahead() const { return leave.unless(enter.distance > 0.0F, enter); }
  };
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
