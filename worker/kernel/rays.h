#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "worker/kernel/float3.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

inline constexpr float kTiny = 1e-18F;
inline constexpr float kForever = std::numeric_limits<float>::infinity();

inline constexpr float kNoLimit = 1e30F;
inline constexpr float kRetired = -1;

// A group: one ray in each lane.
struct Rays {
  Float3 origin;
  // Has unit length.
  Float3 direction;
  // How far the ray reaches, or kRetired in a lane that holds none.
  Float limit;
  // A shape that the ray has just left and cannot meet again, or kNothing.
  Uint skip;
  Uint hit;

  HWY_INLINE Mask live() const { return limit > 0.0F; }
  HWY_INLINE Float3 at(Float distance) const { return origin + direction * distance; }
};

enum class Goal {
  // Sets `hit` to the nearest shape, and `limit` to its distance.
  kNearest,
  // Retires the rays that meet anything.
  kAny,
};

// Where rays first meet a shape. Distances are positive, and mean nothing outside `lanes`.
struct Crossing {
  Mask lanes;
  Float distance;
};

HWY_INLINE Crossing no_crossing() { return {no_lanes(), 0.0F}; }

// The first of two distances along a ray that lies ahead.
HWY_INLINE Crossing first_ahead(Mask lanes, Float nearer, Float farther) {
  return {lanes & (farther > 0.0F), select(nearer > 0.0F, nearer, farther)};
}

// Returns the lanes in which the crossing of `shapes` counts. Ties go to the earlier shape, so the
// order of the tests does not matter.
template <Goal kGoal>
HWY_INLINE Mask improves(const Rays& rays, const Crossing& crossing, Uint shapes) {
  const Mask met = and_not(crossing.lanes, equal(shapes, rays.skip));
  if constexpr (kGoal == Goal::kAny) return met & (crossing.distance < rays.limit);
  const Mask wins_tie = equal(crossing.distance, rays.limit) & (shapes < rays.hit);
  return met & ((crossing.distance < rays.limit) | wins_tie);
}

// Returns whether any ray changed.
template <Goal kGoal>
HWY_INLINE bool record_crossing(Rays& rays, const Crossing& crossing, Uint shape) {
  if (!any(crossing.lanes)) return false;
  const Mask better = improves<kGoal>(rays, crossing, shape);
  if constexpr (kGoal == Goal::kAny) {
    rays.limit = select(better, kRetired, rays.limit);
  } else {
    rays.limit = select(better, crossing.distance, rays.limit);
    rays.hit = select(better, shape, rays.hit);
  }
  return any(better);
}

// A packet is some neighbouring groups, and a tile some packets. A ray keeps its pixel's place in
// the tile at every depth.
inline constexpr int kPacketGroups = kLanes == 8 ? 8 : 4;
inline constexpr int kTileGroups = 64;

template <class Group>
using Tile = std::array<Group, kTileGroups>;

// Bit i stands for group i of a tile or packet.
using GroupSet = std::uint64_t;

// A fan is a run of a tile's groups whose rays, lane by lane, leave one point of a surface.
struct Fans {
  // The first group of each.
  GroupSet starts = 0;
  // At those groups. No ray points behind its surface.
  Tile<Float3> normals;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
