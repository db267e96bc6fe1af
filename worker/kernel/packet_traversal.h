#pragma once

#include <array>

#include "worker/kernel/beam.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Takes a packet through the BVH as one beam, and tests each shape that the beam touches against
// all its rays. Very fast while the rays keep together.
template <Goal kGoal>
class PacketTraversal {
 public:
  HWY_INLINE PacketTraversal(const Geometry& geometry, Rays* packet, GroupSet groups)
      : geometry_(geometry), packet_(packet), groups_(groups) {}

  // Gives up after `budget` steps, or at once if the rays fan out. Returns the groups that are then
  // unfinished; what they have met so far stands.
  GroupSet run(int budget) {
    Beam beam(packet_, groups_, kGoal == Goal::kAny && all_end());
    if (beam.spread > kWidestSpread) return groups_;
    std::array<Waiting, Bvh::kMaxDepth * kNodeWidth> stack;
    Waiting* top = stack.data();
    *top++ = {kRootNode, 0};
    while (top != stack.data()) {
      const Waiting next = *--top;
      if (kGoal == Goal::kNearest && next.distance > beam.limit) continue;
      if (--budget < 0) return groups_;
      if ((next.ref & kKindMask) == kNodeKind) {
        top = push_children(beam, node_at(geometry_.bvh.nodes.data(), next.ref), top);
      } else if (test_shape(next)) {
        if (groups_ == 0) break;
        if (kGoal == Goal::kNearest) beam.limit = farthest_limit();
      }
    }
    return 0;
  }

 private:
  static constexpr float kWidestSpread = 0.4F;

  struct Waiting {
    Ref ref;
    float distance;
  };

  HWY_INLINE bool all_end() const { return farthest_limit() < kNoLimit; }

  HWY_INLINE float farthest_limit() const {
    Float limits = 0.0F;
    for (GroupSet left = groups_; left != 0;)
      limits = max(limits, packet_[take_lowest_bit(left)].limit);
    return highest(limits);
  }

  // The nearest child ends on top.
  HWY_INLINE static Waiting* push_children(const Beam& beam, const float* node, Waiting* top) {
    std::array<float, kNodeWidth> distances;
    unsigned touched = 0;
    for (int first = 0; first < kNodeWidth; first += kLanes) {
      const Crossing entry = beam.enter(node + first);
      store(entry.distance, &distances[first]);
      touched |= bits(entry.lanes) << first;
    }
    const Waiting* bottom = top;
    while (touched != 0) {
      const int child = take_lowest_bit(touched);
      const Waiting added{std::bit_cast<Ref>(node[Bvh::kBoxPlanes * kNodeWidth + child]),
                          distances[child]};
      Waiting* place = top++;
      if constexpr (kGoal == Goal::kNearest) {
        for (; place != bottom && place[-1].distance < added.distance; --place) *place = place[-1];
      }
      *place = added;
    }
    return top;
  }

  // Returns whether any ray changed.
  HWY_INLINE bool test_shape(Waiting shape) {
    bool changed = false;
    visit_kind(shape.ref & kKindMask, [&]<class Shape>(Shape) MPITRACE_INLINE_LAMBDA {
      if constexpr (Shape::kBounded) changed = test<Shape>(shape);
    });
    return changed;
  }

  template <class Shape>
  HWY_INLINE bool test(Waiting shape) {
    if (NeedsProjection<Shape> && !projected_) project();
    const SharedRecord record(geometry_.rows.data(), shape.ref);
    bool changed = false;
    for (GroupSet left = groups_; left != 0;) {
      const int group = take_lowest_bit(left);
      Rays& rays = packet_[group];
      const Mask concerned = kGoal == Goal::kNearest
                                 ? rays.limit >= shape.distance
                                 : and_not(rays.live(), equal(rays.skip, shape.ref));
      if (!any(concerned)) continue;
      const Crossing crossing = intersect<Shape>(record, rays, projections_[group]);
      if (!record_crossing<kGoal>(rays, crossing, shape.ref)) continue;
      changed = true;
      if (kGoal == Goal::kAny && !any(rays.live())) groups_ &= ~(GroupSet{1} << group);
    }
    return changed;
  }

  void project() {
    for (GroupSet left = groups_; left != 0;) {
      const int group = take_lowest_bit(left);
      projections_[group] = Projection(packet_[group]);
    }
    projected_ = true;
  }

  std::array<Projection, kPacketGroups> projections_;
  const Geometry& geometry_;
  Rays* packet_;
  GroupSet groups_;
  bool projected_ = false;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
