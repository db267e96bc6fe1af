#pragma once

#include <limits>

#include "worker/kernel/accelerator.h"
#include "worker/kernel/item_buffer_traversal.h"
#include "worker/kernel/packet_traversal.h"
#include "worker/kernel/stream_traversal.h"
#include "worker/kernel/unbounded.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The kernel's Accelerator. Each of its three traversals passes on the rays that it is bad at: the
// item buffer to packets, and packets to the stream. All three find the same hits.
class Traversal final : public Accelerator {
 public:
  // No BVH that is traced may be deeper than `max_depth`. Only Query::kEveryHit uses `filter`.
  Traversal(const Geometry& geometry, int max_depth, ShadowFilter* filter = nullptr)
      : geometry_(&geometry),
        filter_(filter),
        buffer_traversal_(geometry),
        stream_(max_depth, filter) {}

  // The new geometry must be traced without an item buffer.
  void set_geometry(const Geometry& geometry) {
    geometry_ = &geometry;
    if (!traces_shadows_ || !geometry.has_single_sided) return;
    for_shadows_ = geometry;
    for_shadows_.traces_shadows = true;
    geometry_ = &for_shadows_;
  }

  // Sets Geometry::traces_shadows for the geometries that follow.
  void set_traces_shadows(bool traces_shadows) { traces_shadows_ = traces_shadows; }

  void find_closest(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& buffer) override {
    trace<Query::kClosestHit>(tile, groups, &buffer);
  }

  void find_any(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& buffer) override {
    trace<Query::kAnyHit>(tile, groups, &buffer);
  }

  void find_any_in_fans(Tile<Rays>& tile, GroupSet groups, const Fans& fans) override {
    trace_scattered<Query::kAnyHit>(tile, groups, &fans);
  }

  template <Query kQuery>
  void trace(Tile<Rays>& tile, GroupSet groups, const ItemBuffer* buffer = nullptr) {
    groups = test_unbounded<kQuery>(*geometry_, tile, groups, filter_);
    if (geometry_->bvh->nodes.empty()) return;
    if constexpr (kQuery != Query::kEveryHit) {
      if (buffer != nullptr && buffer->kind != ItemBuffer::Kind::kNone)
        groups = buffer_traversal_.run<kQuery>(*buffer, tile, groups);
    }
    if constexpr (kQuery == Query::kEveryHit) filter_->start_traversal(groups);
    if (groups != 0) groups = trace_packets<kQuery>(tile, groups);
    if (groups != 0) trace_incoherent<kQuery>(tile, groups, nullptr);
  }

  // Traces rays that are known to be incoherent. `fans` may be null.
  template <Query kQuery>
  void trace_scattered(Tile<Rays>& tile, GroupSet groups, const Fans* fans) {
    groups = test_unbounded<kQuery>(*geometry_, tile, groups, filter_);
    if constexpr (kQuery == Query::kEveryHit) filter_->start_traversal(0);
    if (!geometry_->bvh->nodes.empty()) trace_incoherent<kQuery>(tile, groups, fans);
  }

 private:
  // Returns the number of steps in which a packet costs about as much as the stream would for its
  // rays. A packet with few rays is not worth its set-up, and gets 0.
  template <Query kQuery>
  int budget_for(int rays) const {
    const int depth = geometry_->bvh->depth;
    // These rays do not stop at a hit, so each costs the stream several descents.
    if (kQuery == Query::kEveryHit) return rays == 0 ? 0 : 4 * (rays + 2 * kLanes) * depth;
    return 2 * rays < 5 * kLanes ? 0 : rays * depth * 3 / 4;
  }

  template <Query kQuery>
  GroupSet trace_packets(Tile<Rays>& tile, GroupSet groups) {
    GroupSet unfinished = 0;
    // Neighbouring packets behave alike, so once most have run out of budget or diverged, the rest
    // are not tried.
    int net_successes = 0;
    for (int first = 0; first < kTileGroups; first += kPacketGroups) {
      GroupSet packet = groups >> first & ((GroupSet{1} << kPacketGroups) - 1);
      int rays = 0;
      for (GroupSet left = packet; left != 0;)
        rays += count(tile[first + take_lowest_bit(left)].active());
      if (const int budget = budget_for<kQuery>(rays); budget > 0 && net_successes >= 0) {
        packet = PacketTraversal<kQuery>(*geometry_, tile, first, packet, filter_).run(budget);
        if constexpr (kQuery == Query::kEveryHit) filter_->restart_traversal(packet << first);
        net_successes += packet == 0 ? 1 : -1;
      }
      unfinished |= packet << first;
    }
    return unfinished;
  }

  template <Query kQuery>
  void trace_incoherent(Tile<Rays>& tile, GroupSet groups, const Fans* fans) {
    if constexpr (kHasStream) {
      if constexpr (kQuery != Query::kClosestHit) {
        if (fans != nullptr) return stream_.run_fans<kQuery>(*geometry_, tile, groups, *fans);
      }
      stream_.run<kQuery>(*geometry_, tile, groups);
    } else {
      // With one lane, a group is a single ray, and its beam is exact.
      while (groups != 0) {
        PacketTraversal<kQuery>(*geometry_, tile, take_lowest_bit(groups), 1, filter_)
            .run(std::numeric_limits<int>::max() / 2);
      }
    }
  }

  const Geometry* geometry_;
  ShadowFilter* filter_;
  bool traces_shadows_ = false;
  Geometry for_shadows_;
  ItemBufferTraversal buffer_traversal_;
  StreamTraversal stream_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
