#pragma once

#include "worker/kernel/item_buffer.h"
#include "worker/kernel/ray_table.h"
#include "worker/kernel/shapes/kinds.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Walks a light buffer's lists for shadow rays that share their cells with few others. The rays of
// a whole tile are packed into the lanes, and each takes one link of its own list in a pass.
class LightListStream {
 public:
  // `cells` are the offsets in bytes of the rays' cells, and `depths` those of their origins.
  HWY_INLINE void add(const Rays& rays, int group, Mask lanes, Uint cells, Float depths) {
    rays_.store(group, rays);
    append(cells, lanes, &links_[size_]);
    append(as_bits(depths), lanes, &depths_[size_]);
    size_ += append(slots_of(group), lanes, &slots_[size_]);
  }

  // Finishes the rays that were added. Returns the groups in which one has reached kOverflow.
  GroupSet run(const Geometry& geometry, const ItemBuffer& buffer, Tile<Rays>& tile) {
    GroupSet overflowed = 0;
    for (bool in_cells = true; size_ > 0; in_cells = false) {
      const unsigned size = std::exchange(size_, 0);
      unsigned occluded = 0;
      for (unsigned i = 0; i < size; i += kLanes) {
        const Mask lanes = lane_numbers() < size - i;
        const Uint slots = select(lanes, load(&slots_[i]), 0U);
        const Uint places = select(lanes, load(&links_[i]), links_[i]);
        const Float depths = from_bits(load(&depths_[i]));
        // A Cell has its first Link in y and z, and the next one's index in w.
        const auto [read, rest] = in_cells ? gather_vec4f(buffer.cells.data(), places)
                                           : gather_vec4f(buffer.links.data(), places);
        const Uint shapes = as_bits(in_cells ? read.y : read.x);
        const Float next_depths = in_cells ? read.z : read.y;
        const Uint next_links = in_cells ? as_bits(rest) * kLinkBytes : places + kLinkBytes;

        const Mask overflows = lanes & equal(shapes, ItemBuffer::kOverflow);
        for (unsigned left = bits(overflows); left != 0;)
          overflowed |= GroupSet{1} << (slots_[i + take_lowest_bit(left)] / kLanes);
        const Mask hit = hits(geometry, slots, shapes, and_not(lanes, overflows));
        occluded += append(slots, hit, &occluded_[occluded]);
        const Mask goes_on = and_not(lanes & (next_depths <= depths), hit | overflows);
        append(next_links, goes_on, &links_[size_]);
        append(as_bits(depths), goes_on, &depths_[size_]);
        size_ += append(slots, goes_on, &slots_[size_]);
      }
      for (unsigned i = 0; i < occluded; ++i) deactivate(tile, occluded_[i]);
    }
    return overflowed;
  }

 private:
  static constexpr std::uint32_t kLinkBytes = sizeof(ItemBuffer::Link);

  using Queue = std::array<std::uint32_t, kTileRays + kLanes>;

  HWY_INLINE Mask hits(const Geometry& geometry, Uint slots, Uint shapes, Mask lanes) const {
    const Rays rays = rays_.gather(slots);
    Mask occluded = no_lanes();
    for (lanes = and_not(lanes, equal(shapes, rays.skip)); any(lanes);) {
      const Ref first = first_of(shapes, lanes);
      const Mask same = lanes & equal(shapes & kKindMask, first & kKindMask);
      lanes = and_not(lanes, same);
      const LaneRecords records(geometry.records, select(same, shapes, first));
      visit_kind(first & kKindMask, [&]<class Shape>(Shape) MPITRACE_INLINE_LAMBDA {
        if constexpr (Shape::kBounded) {
          const Hit hit = intersect_once<Query::kAnyHit, Shape>(geometry, records, rays);
          occluded = occluded | (same & hit.lanes & (hit.distance < rays.t_max));
        }
      });
    }
    return occluded;
  }

  RayTable rays_;
  // For each waiting ray, these hold its slot, the offset in bytes of its next link, and its
  // origin's depth.
  Queue slots_;
  Queue links_;
  Queue depths_;
  unsigned size_ = 0;
  Queue occluded_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
