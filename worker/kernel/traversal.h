#pragma once

#include <limits>

#include "worker/kernel/packet_traversal.h"
#include "worker/kernel/stream_traversal.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// These two return the groups that still have rays.
template <Goal kGoal, class Shape>
GroupSet test_shape(const Geometry& geometry, Ref ref, Tile<Rays>& tile, GroupSet groups) {
  const SharedRecord record(geometry.rows(), ref);
  for (GroupSet left = groups; left != 0;) {
    const int group = take_lowest_bit(left);
    Rays& rays = tile[group];
    const bool changed = record_crossing<kGoal>(rays, intersect_once<Shape>(record, rays), ref);
    if (kGoal == Goal::kAny && changed && !any(rays.live())) groups &= ~(GroupSet{1} << group);
  }
  return groups;
}

template <Goal kGoal>
GroupSet test_unbounded(const Geometry& geometry, Tile<Rays>& tile, GroupSet groups) {
  for (const Ref ref : geometry.unbounded()) {
    visit_kind(ref & kKindMask, [&]<class Shape>(Shape) {
      if constexpr (!Shape::kBounded)
        groups = test_shape<kGoal, Shape>(geometry, ref, tile, groups);
    });
  }
  return groups;
}

// Finds what a tile's rays meet. Packets go first, and hand over to the stream when they prove
// too scattered. Either way finds the same shapes at the same distances. One for each thread.
class Traversal {
 public:
  explicit Traversal(const Geometry& geometry) : geometry_(geometry), stream_(geometry) {}

  template <Goal kGoal>
  void trace(Tile<Rays>& tile, GroupSet groups) {
    groups = test_unbounded<kGoal>(geometry_, tile, groups);
    if (geometry_.bvh().empty()) return;

    GroupSet scattered = 0;
    for (int first = 0; first < kTileGroups; first += kPacketGroups) {
      const GroupSet packet = groups >> first & ((GroupSet{1} << kPacketGroups) - 1);
      if (packet == 0) continue;
      scattered |= PacketTraversal<kGoal>(geometry_, &tile[first], packet).run(kPacketBudget)
                   << first;
    }
    if (scattered != 0) trace_scattered<kGoal>(tile, scattered);
  }

 private:
  static constexpr int kPacketBudget = 12 + kLanes * 2;

  template <Goal kGoal>
  void trace_scattered(Tile<Rays>& tile, GroupSet groups) {
    if constexpr (kLanes == kNodeWidth) {
      stream_.run<kGoal>(tile, groups);
    } else {
      // With one lane, a group is a single ray, and its beam is exact.
      while (groups != 0) {
        PacketTraversal<kGoal>(geometry_, &tile[take_lowest_bit(groups)], 1)
            .run(std::numeric_limits<int>::max());
      }
    }
  }

  const Geometry& geometry_;
  StreamTraversal stream_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
