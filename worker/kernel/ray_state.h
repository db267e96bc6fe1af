#pragma once

#include <array>
#include <cstddef>

#include "worker/kernel/beam.h"

// One ray of a stream, and its tests against all the children of a node or leaf at once.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

inline constexpr std::uint32_t kArrayBytes = kNodeWidth * sizeof(float);

// This is also read and written as a record of six fields, so the order matters.
struct alignas(32) RayState {
  // One axis of the slab test: distance = plane * scale + bias.
  struct Slab {
    float scale;
    float near_bias;
    float far_bias;
    // This is the offset of the near planes' array from the node's start, in bytes.
    std::uint32_t near_plane;
  };

  std::array<float, 3> origin;
  float t_max;
  std::array<float, 3> direction;
  Ref skip;
  std::array<Slab, 3> slabs;
  Ref hit;
  // `top` is the index of the stack's first free entry. The entry at `bottom` holds kNoRef.
  std::uint32_t top;
  std::uint32_t bottom;
  std::uint32_t slot;
};

// Writes a state for each ray of a group, at the index of its slot. `bottoms` locate their stacks.
HWY_INLINE void write_ray_states(const Rays& rays, Float padding, Uint slots, Uint bottoms,
                                 RayState* states) {
  auto* field = reinterpret_cast<std::byte*>(states + first_lane(slots));
  const auto write = [&](const Float4& values) MPITRACE_INLINE_LAMBDA {
    scatter4(values, field, sizeof(RayState));
    field += sizeof(Vec4f);
  };
  const auto write_slab = [&](std::uint32_t axis, Float origin,
                              Float direction) MPITRACE_INLINE_LAMBDA {
    const Float scale = safe_reciprocal(direction);
    const Float slack = abs(padding * scale);
    const Float bias = -origin * scale;
    const Uint low_plane = 2 * axis * kArrayBytes;
    write({scale, bias - slack, bias + slack,
           from_bits(select(scale < 0.0F, low_plane + kArrayBytes, low_plane))});
  };
  const Float3& from = rays.origin;
  const Float3& along = rays.direction;
  write({from.x, from.y, from.z, rays.t_max});
  write({along.x, along.y, along.z, from_bits(rays.skip)});
  write_slab(0, from.x, along.x);
  write_slab(1, from.y, along.y);
  write_slab(2, from.z, along.z);
  write({from_bits(rays.hit), from_bits(bottoms + 1U), from_bits(bottoms), from_bits(slots)});
}

// Puts a different ray into each lane. `offsets` locate them in `states`, in bytes.
HWY_INLINE Rays read_ray_states(const RayState* states, Uint offsets) {
  const LaneRecords records(reinterpret_cast<const Vec4f*>(states), offsets);
  const auto [origin, t_max] = records.field(0);
  return {origin, records.field(1).xyz, t_max, kNoRef, kNoRef};
}

// The result of testing one ray against the children of a node or leaf.
struct Visit {
  Uint children;
  Float distances;
  Mask touched;

  // Removes the nearest child from `touched`, and returns it. Returns kNoRef if there is none.
  HWY_INLINE Ref take_nearest() {
    // A key is a distance, rounded down, with the lane's number in its last bits.
    constexpr std::uint32_t kLaneBits = kLanes - 1;
    const Uint keys = (as_bits(distances) & ~kLaneBits) | lane_numbers();
    const Uint nearest = lowest_in_all(select(touched, keys, kNoRef));
    touched = and_not(touched, equal(keys, nearest));
    const std::uint32_t key = first_lane(nearest);
    // The key's top bit is set only if no child was touched, and turns the result into kNoRef.
    return get_lane(children, key & kLaneBits) | (0 - (key >> 31U));
  }
};

// Tests kLanes boxes, which are laid out like a node's, in arrays that are kArrayLength long.
template <unsigned kArrayLength>
HWY_INLINE Visit visit_boxes(const RayState& state, const float* arrays) {
  const auto plane = [&](std::uint32_t offset) MPITRACE_INLINE_LAMBDA {
    return load(reinterpret_cast<const float*>(reinterpret_cast<const std::byte*>(arrays) +
                                               std::size_t{offset} * (kArrayLength / kNodeWidth)));
  };
  Interval inside(state.t_max);
  for (const RayState::Slab& slab : state.slabs) {
    const Float scale = slab.scale;
    inside.clip(inexact_multiply_add(plane(slab.near_plane), scale, slab.near_bias),
                inexact_multiply_add(plane(slab.near_plane ^ kArrayBytes), scale, slab.far_bias));
  }
  return {as_bits(plane(Bvh::kBoxPlanes * kArrayBytes)), inside.first(), inside.is_not_empty()};
}

HWY_INLINE Visit visit_node(const RayState& state, const float* node) {
  const auto [children, distances, touched] = visit_boxes<kNodeWidth>(state, node);
  return {children, distances, and_not(touched, equal(children, state.skip))};
}

// Touches the spheres that the ray may hit. The lanes past the leaf's end hold other spheres of the
// same BVH, or ones of radius 0, and only Query::kEveryHit must leave those out.
template <Query kQuery>
HWY_INLINE Visit visit_leaf(const RayState& state, const Vec4f* records, Ref leaf) {
  const ShuffledRecords spheres(records + (leaf >> kKindBits));
  const auto [middle, half_squared] = SphereShape::chord(
      spheres, {splat(state.origin), splat(state.direction), 0.0F, kNoRef, kNoRef});
  const Float radius = abs(spheres.fields.w);
  const Float first = max(middle - radius, 0.0F);
  const Uint children =
      shift_left<kKindBits>(ShuffledRecords::order()) + (leaf - kSphereLeafKind + kSphereKind);
  Mask touched = (half_squared > 0.0F) & (first <= min(middle + radius, state.t_max));
  if constexpr (kQuery == Query::kEveryHit)
    touched = and_not(touched,
                      lowest_in_all(select(spheres.fields.w < 0.0F, children, kNoRef)) < children);
  return {children, first, and_not(touched, equal(children, state.skip))};
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
