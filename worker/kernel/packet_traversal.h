#pragma once

#include <array>

#include "worker/kernel/beam.h"
#include "worker/kernel/paging/brick_pins.h"
#include "worker/kernel/shadow_filter.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Packet traversal with frustum culling, after Wald, Boulos and Shirley. The packet's Beam culls a
// node's children. Each remaining child is then tested against the groups, and only those that hit
// its box go on into it. This is very fast while the rays are coherent.
template <Query kQuery>
class PacketTraversal {
 public:
  // Bit 0 of `groups` stands for the tile's group `first`. Only Query::kEveryHit uses `filter`.
  HWY_INLINE PacketTraversal(const Geometry& geometry, Tile<Rays>& tile, int first, GroupSet groups,
                             ShadowFilter* filter)
      : geometry_(geometry),
        nodes_(geometry.bvh->nodes.data()),
        packet_(&tile[first]),
        groups_(groups),
        filter_(filter),
        first_group_(first) {}

  // Gives up after `budget` steps, or at once if the rays diverge. Returns the groups that are then
  // unfinished. Their hits so far remain valid, but a ShadowFilter must be told to forget its own.
  GroupSet run(int budget) {
    const Beam beam(packet_, groups_, kQuery != Query::kClosestHit && all_rays_finite());
    if (beam.spread > kMaxSpread) return groups_;
    std::array<StackEntry, (Bvh::kMaxDepth + BrickPlan::kMaxDepth) * kNodeWidth> stack;
    StackEntry* top = push_children(beam, geometry_.root(), groups_, stack.data());
    if (top == stack.data()) return 0;
    prepare_slabs(beam);
    while (top != stack.data()) {
      const StackEntry next = *--top;
      const GroupSet inside = groups_that_hit(next.planes, next.groups & groups_);
      if (--budget + filtered_hits_ < 0) return groups_;
      if (inside == 0) continue;
      Ref ref = ref_of(next.planes);
      if ((ref & kKindMask) == kPackedBrickKind) [[unlikely]] {
        ref = geometry_.pins->enter(ref);
        if (ref == kNoRef) continue;
      }
      if ((ref & kKindMask) == kNodeKind || (ref & kKindMask) == kPackedNodeKind) {
        top = push_children(beam, ref, inside, top);
        continue;
      }
      if ((ref & kKindMask) == kSphereLeafKind) {
        budget -= test_leaf(beam, ref, inside);
      } else {
        visit_kind(ref & kKindMask, [&]<class Shape>(Shape) MPITRACE_INLINE_LAMBDA {
          if constexpr (Shape::kBounded) test<Shape>(ref, inside);
        });
      }
      if (groups_ == 0) break;
    }
    return 0;
  }

 private:
  // A beam with a larger Beam::spread culls too little to be worth traversing.
  static constexpr float kMaxSpread = 0.4F;

  struct StackEntry {
    // This points at the child's element in its node's first array.
    const float* planes;
    std::uint32_t groups;
    float distance;
  };

  // One axis of a group's slab test: distance = plane * scale + bias. The whole packet uses the
  // same near plane, so a ray that runs in the opposite direction skips this axis.
  struct Slab {
    Float scale;
    Float near_bias;
    Float far_bias;

    Slab() = default;

    HWY_INLINE Slab(Float origin, Float direction, Float padding, float sign) {
      const Float inv_direction = safe_reciprocal(direction);
      const Mask agrees = inv_direction * sign > 0.0F;
      scale = select(agrees, inv_direction, 0.0F);
      near_bias = select(agrees, -(origin + padding * sign) * inv_direction, 0.0F);
      far_bias = select(agrees, (padding * sign - origin) * inv_direction, 2 * kFarT);
    }
  };

  HWY_INLINE void prepare_slabs(const Beam& beam) {
    for (int axis = 0; axis < 3; ++axis)
      near_planes_[axis] = (2 * axis + (beam.signs[axis] < 0 ? 1 : 0)) * kNodeWidth;
    for (GroupSet left = groups_; left != 0;) {
      const int group = take_lowest_bit(left);
      const Float3& from = packet_[group].origin;
      const Float3& along = packet_[group].direction;
      const Float padding = max_abs(from) * kBoxPadding;
      slabs_[group] = {Slab(from.x, along.x, padding, beam.signs[0]),
                       Slab(from.y, along.y, padding, beam.signs[1]),
                       Slab(from.z, along.z, padding, beam.signs[2])};
    }
  }

  HWY_INLINE bool all_rays_finite() const {
    Float t_maxes = 0.0F;
    for (GroupSet left = groups_; left != 0;)
      t_maxes = max(t_maxes, packet_[take_lowest_bit(left)].t_max);
    return !any(t_maxes >= kFarT);
  }

  HWY_INLINE GroupSet groups_that_hit(const float* planes, GroupSet groups) const {
    std::array<Float, 3> near;
    std::array<Float, 3> far;
    for (int axis = 0; axis < 3; ++axis) {
      near[axis] = planes[near_planes_[axis]];
      far[axis] = planes[near_planes_[axis] ^ kNodeWidth];
    }
    GroupSet inside = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      Interval in_box(packet_[group].t_max);
      for (int axis = 0; axis < 3; ++axis) {
        const Slab& slab = slabs_[group][axis];
        in_box.clip(inexact_multiply_add(near[axis], slab.scale, slab.near_bias),
                    inexact_multiply_add(far[axis], slab.scale, slab.far_bias));
      }
      inside |= GroupSet{any(in_box.is_not_empty())} << group;
    }
    return inside;
  }

  HWY_INLINE void prefetch(Ref ref) const {
    const void* node = node_at(nodes_, ref);
    const void* record = geometry_.records + (ref >> kKindBits) + kTagField;
    prefetch_bytes<sizeof(float) * Bvh::kNodeArrays * kNodeWidth>(
        (ref & kKindMask) == kNodeKind ? node : record);
  }

  // Pushes the children that the beam enters. For a closest-hit query, the nearest ends on top.
  HWY_INLINE StackEntry* push_children(const Beam& beam, Ref ref, GroupSet groups,
                                       StackEntry* top) const {
    const float* node = node_at(nodes_, ref);
    std::array<float, kNodeWidth> distances;
    unsigned touched = 0;
    for (int first = 0; first < kNodeWidth; first += kLanes) {
      const Hit entry = beam.enter(node + first);
      store(entry.distance, &distances[first]);
      touched |= bits(entry.lanes) << first;
    }
    const StackEntry* bottom = top;
    while (touched != 0) {
      const int child = take_lowest_bit(touched);
      const StackEntry added{node + child, static_cast<std::uint32_t>(groups), distances[child]};
      prefetch(ref_of(added.planes));
      StackEntry* slot = top++;
      if (kQuery == Query::kClosestHit || (ref & kKindMask) == kPackedNodeKind) {
        for (; slot != bottom && slot[-1].distance < added.distance; --slot) *slot = slot[-1];
      }
      *slot = added;
    }
    return top;
  }

  // Tests the spheres whose boxes the beam enters, and returns how many they are.
  HWY_INLINE int test_leaf(const Beam& beam, Ref leaf, GroupSet groups) {
    unsigned touched = 0;
    unsigned negative = 0;
    for (int first = 0; first < kNodeWidth; first += kLanes) {
      const auto [centre, radius] =
          ConsecutiveRecords(geometry_.records + (leaf >> kKindBits) + first).fields;
      const Float half = abs(radius) + (max_abs(centre) + abs(radius)) * kBoxPadding;
      touched |= bits(beam.enter({centre.x - half, centre.x + half, centre.y - half,
                                  centre.y + half, centre.z - half, centre.z + half})
                          .lanes)
                 << first;
      negative |= bits(radius < 0.0F) << first;
    }
    touched &= spheres_in_leaf(negative);
    const int tests = std::popcount(touched);
    const Ref first_sphere = leaf - kSphereLeafKind + kSphereKind;
    while (touched != 0)
      test<SphereShape>(first_sphere + (take_lowest_bit(touched) << kKindBits), groups & groups_);
    return tests;
  }

  template <class Shape>
  HWY_INLINE void test(Ref shape, GroupSet groups) {
    if (NeedsRayShear<Shape> && !sheared_) shear();
    const SharedRecord record(geometry_.records, shape);
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      Rays& rays = packet_[group];
      if (!any(and_not(rays.active(), equal(rays.skip, shape)))) continue;
      const Mask hit = record_hit<kQuery>(
          geometry_, rays, intersect<kQuery, Shape>(geometry_, record, rays, shears_[group]), shape,
          filter_, first_group_ + group);
      if constexpr (kQuery == Query::kEveryHit) filtered_hits_ += count(hit);
      if constexpr (kQuery != Query::kClosestHit)
        groups_ &= ~(GroupSet{!any(rays.active())} << group);
    }
  }

  void shear() {
    for (GroupSet left = groups_; left != 0;) {
      const int group = take_lowest_bit(left);
      shears_[group] = RayShear(packet_[group]);
    }
    sheared_ = true;
  }

  std::array<std::array<Slab, 3>, kPacketGroups> slabs_;
  // These are the near planes' offsets in a node. XOR with kNodeWidth gives the far planes'.
  std::array<int, 3> near_planes_;
  std::array<RayShear, kPacketGroups> shears_;
  const Geometry& geometry_;
  const float* nodes_;
  Rays* packet_;
  GroupSet groups_;
  ShadowFilter* filter_;
  int first_group_;
  // The stream would spend more than a step on each of these, so they add to the budget.
  int filtered_hits_ = 0;
  bool sheared_ = false;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
