#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "worker/kernel/float3.h"
#include "worker/kernel/geometry.h"
#include "worker/kernel/lane_moves.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A length or squared length under this is too small to divide by.
inline constexpr float kTiny = 1e-18F;
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

// These are the t_max of a ray without an end, and of a lane without a ray.
inline constexpr float kFarT = 1e30F;
inline constexpr float kInactive = -1;

// A group: one ray in each lane.
struct Rays {
  Float3 origin;
  // The direction has unit length.
  Float3 direction;
  // Hits beyond this distance do not count. A lane without a ray has kInactive.
  Float t_max;
  // The ray has just left this shape and cannot hit it again. It may be kNoRef.
  Uint skip;
  Uint hit;

  HWY_INLINE Mask active() const { return t_max > 0.0F; }
  HWY_INLINE Float3 at(Float distance) const { return origin + direction * distance; }
};

enum class Query {
  // Sets `hit` to the nearest shape, and `t_max` to its distance.
  kClosestHit,
  // Makes the rays that hit anything inactive.
  kAnyHit,
  // Gives every hit to a ShadowFilter, and makes the rays inactive that it finds dark.
  kEveryHit,
};

// Each ray's hits on one shape. Distances are positive, and mean nothing outside `lanes`.
struct Hit {
  Mask lanes;
  Float distance;
  // This is infinite unless the ray hits the shape again.
  Float second = kInfinity;
};

HWY_INLINE Hit no_hit() { return {no_lanes(), 0.0F}; }

// Returns the hits at those of the two distances that are positive.
HWY_INLINE Hit first_ahead(Mask lanes, Float nearer, Float farther) {
  return {lanes & (farther > 0.0F), select(nearer > 0.0F, nearer, farther),
          select(nearer > 0.0F, farther, kInfinity)};
}

// Returns the lanes in which the hit on `shapes` is near enough to count. In a closest-hit query,
// that includes a tie.
template <Query kQuery>
HWY_INLINE Mask is_in_reach(const Rays& rays, const Hit& hit, Uint shapes) {
  return and_not(hit.lanes, equal(shapes, rays.skip)) &
         (kQuery == Query::kClosestHit ? hit.distance <= rays.t_max : hit.distance < rays.t_max);
}

// Sets the hits of the given lanes to `shape`, where it comes earlier in the file. With this rule,
// the order of the tests does not matter.
[[gnu::cold]] HWY_NOINLINE inline void break_ties(const Geometry& geometry, Ref shape,
                                                  unsigned lanes, Uint& hits) {
  while (lanes != 0) {
    const int lane = take_lowest_bit(lanes);
    if (geometry.is_before(shape, get_lane(hits, lane))) set_lane(hits, lane, shape);
  }
}

// Applies the hit to the rays, as Query describes. Returns the lanes in which it was in reach.
template <Query kQuery>
HWY_INLINE Mask record_hit(const Geometry& geometry, Rays& rays, const Hit& hit, Ref shape) {
  static_assert(kQuery != Query::kEveryHit);
  if (!any(hit.lanes)) return hit.lanes;
  const Mask reached = is_in_reach<kQuery>(rays, hit, shape);
  if constexpr (kQuery == Query::kAnyHit) {
    rays.t_max = select(reached, kInactive, rays.t_max);
  } else {
    const Mask nearer = reached & (hit.distance < rays.t_max);
    const Mask tied = and_not(reached, nearer | equal(rays.hit, shape));
    rays.t_max = select(nearer, hit.distance, rays.t_max);
    rays.hit = select(nearer, shape, rays.hit);
    if (any(tied)) break_ties(geometry, shape, bits(tied), rays.hit);
  }
  return reached;
}

// A packet is a few neighbouring groups, and a tile is several packets. At every depth, a ray has
// the same group and lane in the tile as its pixel.
inline constexpr int kPacketGroups = kLanes == 8 ? 8 : 4;
inline constexpr int kTileGroups = 64;

template <class Group>
using Tile = std::array<Group, kTileGroups>;

// A ray's slot is its index in the tile: group * kLanes + lane.
inline constexpr int kTileRays = kTileGroups * kLanes;

HWY_INLINE Uint slots_of(int group) {
  return lane_numbers() + static_cast<std::uint32_t>(group * kLanes);
}

HWY_INLINE void deactivate(Tile<Rays>& tile, std::uint32_t slot) {
  set_lane(tile[slot / kLanes].t_max, slot % kLanes, kInactive);
}

// Bit i stands for group i of a tile or packet.
using GroupSet = std::uint64_t;

HWY_INLINE GroupSet with_active_rays(const Tile<Rays>& tile, GroupSet groups) {
  GroupSet active = 0;
  while (groups != 0) {
    const int group = take_lowest_bit(groups);
    active |= GroupSet{any(tile[group].active())} << group;
  }
  return active;
}

// Divides a tile into ranges of consecutive groups. Within a range, the rays of one lane are a fan:
// they leave the same point of a surface.
struct Fans {
  // A bit is set for the first group of each range.
  GroupSet starts = 0;
  // This many rays leave each point. The end of a tile may divide them into two fans.
  int rays = 0;
  // The fans' normals are stored at their range's first group. No ray points behind its surface.
  Tile<Float3> normals;
  // So are the instances that they leave, in a scene with instances. Each is an opaque one, or
  // kNoInstance.
  Tile<Uint> instances;

  // Returns those of `groups` that are in the range which starts at `first`.
  GroupSet range_at(int first, GroupSet groups) const {
    const GroupSet later = starts & (~GroupSet{1} << first);
    return groups & (~GroupSet{0} << first) & (later - 1) & ~later;
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
