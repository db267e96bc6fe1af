#pragma once

#include <array>
#include <cmath>

#include "worker/kernel/geometry.h"
#include "worker/kernel/shapes/kinds.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A node's children are tested together, one in each lane.
inline constexpr int kNodeWidth = std::max(kLanes, 4);

// A direction's component is raised to at least this magnitude before it is inverted. The
// reciprocal, times any coordinate, is then still finite.
inline constexpr float kMinSlope = 0x1p-60F;

HWY_INLINE Float safe_reciprocal(Float slope) {
  return 1.0F / copy_sign(max(abs(slope), kMinSlope), slope);
}

HWY_INLINE const float* node_at(const float* nodes, Ref ref) {
  return nodes + static_cast<std::size_t>(ref >> kKindBits) * Bvh::kNodeArrays * kNodeWidth;
}

template <std::size_t kBytes>
HWY_INLINE void prefetch_bytes(const void* first) {
  for (std::size_t at = 0; at < kBytes; at += kCacheLine)
    __builtin_prefetch(static_cast<const std::byte*>(first) + at);
}

// Returns a child's Ref. `planes` points at that child's element in its node's first array.
HWY_INLINE Ref ref_of(const float* planes) {
  return std::bit_cast<Ref>(planes[Bvh::kBoxPlanes * kNodeWidth]);
}

// A beam is a packet's bounding frustum: one volume that holds all the packet's rays, so that a box
// which the beam misses is culled for all of them in one test. Here it is an axis-aligned box that
// is swept along the rays. Each of its six faces moves at a constant rate, so the beam may widen
// like a view or narrow toward a light.
class Beam {
 public:
  // With `to_end_points`, the beam's parameter runs from 0 at the rays' origins to 1 at their
  // t_max. Otherwise the parameter is the distance along the rays.
  HWY_INLINE Beam(const Rays* packet, GroupSet groups, bool to_end_points) {
    Bounds origins;
    Bounds targets;
    Float t_maxes = 0.0F;
    while (groups != 0) {
      const Rays& rays = packet[take_lowest_bit(groups)];
      origins.add(rays.active(), rays.origin);
      targets.add(rays.active(), to_end_points ? rays.at(rays.t_max) : rays.direction);
      t_maxes = max(t_maxes, rays.t_max);
    }
    t_max = to_end_points ? 1 : highest(t_maxes);

    const std::array<float, Bvh::kBoxPlanes> starts = origins.faces();
    const std::array<float, Bvh::kBoxPlanes> aims = targets.faces();
    float padding = 0;
    spread =
        to_end_points ? 0 : std::max({aims[0] - aims[1], aims[2] - aims[3], aims[4] - aims[5]});
    for (const float start : starts) padding = std::max(padding, std::abs(start) * kBoxPadding);
    std::array<float, Bvh::kBoxPlanes> slopes;
    for (int face = 0; face < Bvh::kBoxPlanes; ++face) {
      slopes[face] = to_end_points ? aims[face] - starts[face] : aims[face];
      set_face(face, starts[face], slopes[face], padding);
    }
    for (int axis = 0; axis < 3; ++axis)
      signs[axis] = std::copysign(1.0F, slopes[2 * axis] + slopes[2 * axis + 1]);
  }

  // Returns where the beam enters each of kLanes children, whose planes start at `planes`.
  HWY_INLINE Hit enter(const float* planes) const {
    std::array<Float, Bvh::kBoxPlanes> boxes;
    for (int face = 0; face < Bvh::kBoxPlanes; ++face)
      boxes[face] = load(planes + face * kNodeWidth);
    return enter(boxes);
  }

  HWY_INLINE Hit enter(const std::array<Float, Bvh::kBoxPlanes>& boxes) const {
    Interval inside(t_max);
    for (int face = 0; face < Bvh::kBoxPlanes; ++face) {
      inside.clip(inexact_multiply_add(boxes[face], first_scale_[face], first_bias_[face]),
                  inexact_multiply_add(boxes[face], last_scale_[face], last_bias_[face]));
    }
    return {inside.is_not_empty(), inside.first()};
  }

  // Returns whether the beam enters the box of any shape or leaf below the node.
  bool reaches_shapes(const float* nodes, Ref node = kRootNode) const {
    for (int first = 0; first < kNodeWidth; first += kLanes) {
      const float* planes = node_at(nodes, node) + first;
      for (unsigned left = bits(enter(planes).lanes); left != 0;) {
        const Ref child = ref_of(planes + take_lowest_bit(left));
        if ((child & kKindMask) != kNodeKind || reaches_shapes(nodes, child)) return true;
      }
    }
    return false;
  }

  float t_max;
  // The rays' directions differ by at most this in any coordinate. It is 0 with `to_end_points`.
  float spread;
  // Each sign is 1 or -1: the direction in which most of the beam runs along that axis.
  std::array<float, 3> signs;

 private:
  struct Bounds {
    Float3 low;
    Float3 high;

    HWY_INLINE Bounds() : low(all3(kFarT)), high(all3(-kFarT)) {}

    HWY_INLINE void add(Mask lanes, const Float3& points) {
      low = select(lanes, min(low, points), low);
      high = select(lanes, max(high, points), high);
    }

    // Returns the faces in the order of a node's planes. High comes before low, because the beam's
    // high face must pass a box's low plane.
    HWY_INLINE std::array<float, Bvh::kBoxPlanes> faces() const {
      return {highest(high.x), lowest(low.x),   highest(high.y),
              lowest(low.y),   highest(high.z), lowest(low.z)};
    }
  };

  // A face that moves outward gives a lower bound on the parameters at which the beam overlaps a
  // box. A face that moves inward gives an upper bound.
  HWY_INLINE void set_face(int face, float start, float slope, float padding) {
    const float outward = face % 2 == 0 ? 1.0F : -1.0F;
    const float scale = 1 / (std::abs(slope) < kMinSlope ? outward * kMinSlope : slope);
    const float bias = -(start + outward * padding) * scale;
    const bool widens = scale * outward > 0;
    first_scale_[face] = widens ? scale : 0;
    first_bias_[face] = widens ? bias : 0;
    last_scale_[face] = widens ? 0 : scale;
    last_bias_[face] = widens ? kFarT : bias;
  }

  std::array<float, Bvh::kBoxPlanes> first_scale_;
  std::array<float, Bvh::kBoxPlanes> first_bias_;
  std::array<float, Bvh::kBoxPlanes> last_scale_;
  std::array<float, Bvh::kBoxPlanes> last_bias_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
