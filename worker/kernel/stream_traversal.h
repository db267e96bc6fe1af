#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "worker/kernel/entry_points.h"
#include "worker/kernel/paging/brick_pins.h"
#include "worker/kernel/shadow_filter.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The stream needs a lane for each child of a node, which the scalar kernel lacks.
inline constexpr bool kHasStream = kLanes == kNodeWidth;

// Ray stream traversal, for incoherent rays. Many rays are in flight, each with its own stack, and
// each waits in the queue for what it must test next: a node, a leaf, or one kind of shape. A node
// test fills the lanes with the children, for one ray, and a shape test fills them with different
// rays. Few branches depend on one ray's result, and its cache misses overlap the other rays' work.
class StreamTraversal {
 public:
  // Only Query::kEveryHit uses `filter`.
  StreamTraversal(int max_depth, ShadowFilter* filter)
      : filter_(filter),
        // An odd number of 16-entry cache lines spreads the stacks over the cache's sets.
        stack_size_((((max_depth + 2) * kNodeWidth + EntryPoints::kMax) / 16 + 1) * 16 | 16),
        stack_refs_(static_cast<std::size_t>(stack_size_) * kTileRays, kNoRef),
        stack_distances_(stack_refs_.size(), 0) {}

  template <Query kQuery>
  void run(const Geometry& geometry, Tile<Rays>& tile, GroupSet groups) {
    run_queues<kQuery>(geometry, tile, groups, [&]() MPITRACE_INLINE_LAMBDA {
      const int group = take_lowest_bit(groups);
      admit(tile[group], group);
    });
  }

  // Runs a query for shadow rays, in which each fan's rays start at its EntryPoints.
  template <Query kQuery>
  void run_fans(const Geometry& geometry, Tile<Rays>& tile, GroupSet groups, const Fans& fans) {
    if (fans.rays < kMinFanRays || geometry.pins != nullptr)
      return run<kQuery>(geometry, tile, groups);
    GroupSet starts = fans.starts;
    run_queues<kQuery>(geometry, tile, groups, [&]() MPITRACE_INLINE_LAMBDA {
      const int first = take_lowest_bit(starts);
      const GroupSet fan = fans.range_at(first, groups);
      groups &= ~fan;
      admit_fan<kQuery>(tile, fan, tile[first].origin, fans.normals[first]);
    });
  }

  // In a BVH of instances, a query returns once all unfinished rays wait at instances. This lists
  // their slots and their instances, and returns how many they are.
  unsigned take_rays_at_instances(std::uint32_t* slots, Ref* instances) {
    Queue& queue = queues_[kInstanceKind];
    for (unsigned i = 0; i < queue.size; ++i) slots[i] = state_at(queue.states[i]).slot;
    std::copy_n(queue.refs.begin(), queue.size, instances);
    return std::exchange(queue.size, 0);
  }

  // Goes on with the any-hit query for these of those rays.
  void resume(Tile<Rays>& tile, std::span<const std::uint32_t> slots) {
    for (std::size_t i = 0; i < slots.size(); ++i)
      in_transit_.states[i] = slots[i] * sizeof(RayState);
    pop_and_distribute(in_transit_.states.data(), slots.size());
    run<Query::kAnyHit>(*geometry_, tile, 0);
  }

 private:
  static constexpr unsigned kTargetQueueSize = 256;
  static constexpr unsigned kRaysPerPass = 32;
  // With fewer rays from one point, finding the BVH's entry points there costs more than it saves.
  static constexpr int kMinFanRays = 4;
  // In a BVH that overflows a core's cache, a node is prefetched this many rays ahead.
  static constexpr unsigned kPrefetchDistance = 8;
  static constexpr std::size_t kMaxCachedNodeBytes = 256 << 10;

  // Waiting rays: the offset in bytes of each ray's RayState, and the node or shape that it tests
  // next.
  struct Queue {
    std::array<std::uint32_t, kTileRays + kLanes> states;
    // Prefetching reads stale Refs past the end, which does no harm.
    std::array<Ref, kTileRays + kLanes + kPrefetchDistance> refs{};
    unsigned size = 0;
  };

  // Runs until all the rays are finished. Each call of admit_more() must queue the rays of some
  // groups, and remove those groups from `groups`.
  template <Query kQuery, class Admit>
  HWY_INLINE void run_queues(const Geometry& geometry, Tile<Rays>& tile, const GroupSet& groups,
                             const Admit& admit_more) {
    geometry_ = &geometry;
    prefetches_ = geometry.bvh->nodes.size() * sizeof(float) > kMaxCachedNodeBytes;
    Queue& at_nodes = queues_[kNodeKind];
    const unsigned kinds = geometry.bvh->kinds & ~(1U << kInstanceKind);
    bool busy = true;
    while (busy || groups != 0) {
      while (groups != 0 && at_nodes.size + queues_[kPackedNodeKind].size < kTargetQueueSize)
        admit_more();
      if (queues_[kPackedNodeKind].size > 0) visit_packed_nodes();
      visit_nodes<kQuery, kNodeKind>();
      if (queues_[kPackedBrickKind].size > 0) enter_packed_bricks(tile);
      if (queues_[kSphereLeafKind].size > 0) visit_nodes<kQuery, kSphereLeafKind>();
      // A shape queue waits for enough rays to fill the lanes, until nothing else is left to do.
      const unsigned min_rays = groups != 0 || at_nodes.size >= kLanes ? kLanes : 1;
      for (unsigned left = kinds & ((1U << kFirstLooseKind) - 1); left != 0;) {
        const Ref kind = take_lowest_bit(left);
        if (queues_[kind].size < min_rays) continue;
        visit_kind(kind, [&]<class Shape>(Shape) {
          if constexpr (Shape::kBounded) test_shapes<kQuery, Shape>(tile, queues_[kind], min_rays);
        });
      }
      busy = at_nodes.size + queues_[kPackedNodeKind].size > 0;
      for (unsigned left = kinds; left != 0;) busy |= queues_[take_lowest_bit(left)].size > 0;
    }
  }

  HWY_INLINE RayState& state_at(std::uint32_t offset) {
    return *reinterpret_cast<RayState*>(reinterpret_cast<std::byte*>(states_.data()) + offset);
  }

  // Writes a RayState for each of the group's rays, and returns the states' offsets.
  HWY_INLINE Uint write_states(const Rays& rays, int group) {
    const Uint slots = slots_of(group);
    const auto [scale, bias] = geometry_->ray_padding;
    write_ray_states(rays, max_abs(rays.origin) * scale + bias, slots, slots * stack_size_,
                     states_.data());
    return slots * std::uint32_t{sizeof(RayState)};
  }

  void admit(const Rays& rays, int group) {
    const Ref root = geometry_->root();
    Queue& queue = queues_[root & kKindMask];
    store(compress(write_states(rays, group), rays.active()), &queue.states[queue.size]);
    store(Uint(root), &queue.refs[queue.size]);
    queue.size += count(rays.active());
  }

  template <Query kQuery>
  HWY_NOINLINE void admit_fan(Tile<Rays>& tile, GroupSet groups, const Float3& origins,
                              const Float3& normals) {
    unsigned lanes = 0;
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      write_states(tile[group], group);
      lanes |= bits(tile[group].active());
    }
    unsigned size = 0;
    while (lanes != 0) {
      const int lane = take_lowest_bit(lanes);
      const auto in_lane = [&](const Float3& each) MPITRACE_INLINE_LAMBDA {
        return std::array{get_lane(each.x, lane), get_lane(each.y, lane), get_lane(each.z, lane)};
      };
      entry_points_.gather<kQuery>(*geometry_, in_lane(origins), in_lane(normals),
                                   get_lane(tile[std::countr_zero(groups)].skip, lane));
      for (GroupSet left = groups; left != 0;) {
        std::uint32_t* states = &in_transit_.states[size];
        unsigned rays = 0;
        while (left != 0 && rays < kLanes)
          states[rays++] = (take_lowest_bit(left) * kLanes + lane) * sizeof(RayState);
        if (entry_points_.has_near_spheres()) rays = drop_occluded_nearby(tile, states, rays);
        for (unsigned i = 0; i < rays; ++i)
          entry_points_.push(state_at(states[i]), stack_refs_.data());
        size += rays;
      }
    }
    pop_and_distribute(in_transit_.states.data(), size);
  }

  // Takes up to kLanes rays of one fan. Keeps those that go on, and returns how many they are.
  HWY_INLINE unsigned drop_occluded_nearby(Tile<Rays>& tile, std::uint32_t* states, unsigned size) {
    const Mask lanes = lane_numbers() < size;
    const Uint offsets = select(lanes, load(states), states[0]);
    const Mask occluded = lanes & entry_points_.occluded_nearby(
                                      geometry_->records, read_ray_states(states_.data(), offsets));
    for (unsigned left = bits(occluded); left != 0;)
      deactivate(tile, state_at(states[take_lowest_bit(left)]).slot);
    return append(offsets, and_not(lanes, occluded), states);
  }

  HWY_INLINE void pop_and_distribute(const std::uint32_t* states, unsigned size) {
    for (unsigned i = 0; i < size; ++i) {
      in_transit_.states[i] = states[i];
      in_transit_.refs[i] = stack_refs_[--state_at(states[i]).top];
    }
    distribute(in_transit_.states.data(), in_transit_.refs.data(), size);
  }

  // Sends each ray to the queue for its next Ref; a ray with kNoRef is finished. `states` and
  // `refs` may be the arrays of the queue for `own_kind`.
  HWY_INLINE void distribute(const std::uint32_t* states, const Ref* refs, unsigned size,
                             Ref own_kind = kNodeKind) {
    const auto filter = [&](Ref kind) MPITRACE_INLINE_LAMBDA {
      Queue& queue = queues_[kind];
      unsigned end = queue.size;
      for (unsigned i = 0; i < size; i += kLanes) {
        const Uint next = load(refs + i);
        const Mask lanes = equal(next & kKindMask, kind) & (lane_numbers() < size - i);
        store(compress(load(states + i), lanes), &queue.states[end]);
        store(compress(next, lanes), &queue.refs[end]);
        end += count(lanes);
      }
      queue.size = end;
    };
    for (unsigned left = (geometry_->bvh->kinds | 1U << kNodeKind) & ~(1U << own_kind); left != 0;)
      filter(take_lowest_bit(left));
    filter(own_kind);
  }

  // Sends the waiting rays into their bricks, as far as the cache has room. A ray is through with
  // one brick before it comes to the next, so once all rays wait here, all pins can be released.
  HWY_NOINLINE void enter_packed_bricks(const Tile<Rays>& tile) {
    BrickPins& pins = *geometry_->pins;
    Queue& queue = queues_[kPackedBrickKind];
    unsigned entered = 0;
    unsigned waiting = 0;
    for (unsigned i = 0; i < queue.size; ++i) {
      const std::uint32_t state = queue.states[i];
      if (const std::optional<Ref> root = pins.try_enter(queue.refs[i])) {
        if (*root != kNoRef) stack_refs_[state_at(state).top++] = *root;
        in_transit_.states[entered++] = state;
      } else {
        queue.states[waiting] = state;
        queue.refs[waiting++] = queue.refs[i];
      }
    }
    queue.size = waiting;
    if (entered > 0) return pop_and_distribute(in_transit_.states.data(), entered);

    const auto is_in_use = [](const Queue& each) { return each.size > 0; };
    if (std::ranges::count_if(queues_, is_in_use) > 1) return;
    pins.release();
    for (unsigned i = 0; i < waiting; ++i) {
      RayState& state = state_at(queue.states[i]);
      state.hit = get_lane(tile[state.slot / kLanes].hit, state.slot % kLanes);
    }
  }

  template <Ref kKind>
  HWY_INLINE void prefetch(Ref ref) const {
    if constexpr (kKind == kNodeKind) {
      prefetch_bytes<Bvh::kNodeArrays * kArrayBytes>(node_at(geometry_->bvh->nodes.data(), ref));
    } else {
      prefetch_bytes<kLanes * sizeof(Vec4f) + kCacheLine>(geometry_->records + (ref >> kKindBits));
    }
  }

  // Each step is a loop of its own over several rays, because the processor overlaps short
  // chains of dependent instructions far better than long ones.
  template <Query kQuery, Ref kKind>
  void visit_nodes() {
    Queue& queue = queues_[kKind];
    const unsigned size = queue.size;
    const float* nodes = geometry_->bvh->nodes.data();
    const Vec4f* records = geometry_->records;
    Ref* stack_refs = stack_refs_.data();
    float* stack_distances = stack_distances_.data();
    for (unsigned first = 0; first < size; first += kRaysPerPass) {
      const unsigned in_pass = std::min(kRaysPerPass, size - first);
      const std::uint32_t* states = &queue.states[first];
      Ref* refs = &queue.refs[first];
      std::array<Visit, kRaysPerPass> visits;
      const auto visit_ray = [&](unsigned i) MPITRACE_INLINE_LAMBDA {
        visits[i] = kKind == kNodeKind ? visit_node(state_at(states[i]), node_at(nodes, refs[i]))
                                       : visit_leaf<kQuery>(state_at(states[i]), records, refs[i]);
      };
      if (prefetches_) {
        for (unsigned i = 0; i < in_pass; ++i) {
          prefetch<kKind>(refs[i + kPrefetchDistance]);
          visit_ray(i);
        }
      } else {
        for (unsigned i = 0; i < in_pass; ++i) visit_ray(i);
      }
      if constexpr (kQuery == Query::kClosestHit) {
        for (unsigned i = 0; i < in_pass; ++i) refs[i] = visits[i].take_nearest();
      }
      for (unsigned i = 0; i < in_pass; ++i) {
        RayState& state = state_at(states[i]);
        const Visit& visit = visits[i];
        const std::uint32_t top = state.top;
        if constexpr (kQuery == Query::kClosestHit) {
          // If there is no nearest child, the ray touched none, and pops its stack instead.
          const Ref below = stack_refs[top - 1];
          const std::uint32_t pops = refs[i] == kNoRef ? ~0U : 0U;
          refs[i] &= below | ~pops;
          state.top = top + count(visit.touched) + pops;
          store(compress(visit.distances, visit.touched), stack_distances + top);
        } else {
          // refs[i] holds the popped entry's index until the loop below reads that entry.
          refs[i] = state.top = top + count(visit.touched) - 1;
        }
        store(compress(visit.children, visit.touched), stack_refs + top);
      }
      if constexpr (kQuery != Query::kClosestHit) {
        for (unsigned i = 0; i < in_pass; ++i) refs[i] = stack_refs[refs[i]];
      }
    }
    queue.size = 0;
    distribute(queue.states.data(), queue.refs.data(), size, kKind);
  }

  // Pushes the children that each ray touches, with the nearest on top.
  HWY_NOINLINE void visit_packed_nodes() {
    Queue& queue = queues_[kPackedNodeKind];
    const unsigned size = std::exchange(queue.size, 0);
    const float* nodes = geometry_->bvh->nodes.data();
    for (unsigned i = 0; i < size; ++i) {
      RayState& state = state_at(queue.states[i]);
      Visit visit = visit_node(state, node_at(nodes, queue.refs[i]));
      const std::uint32_t bottom = state.top;
      state.top += count(visit.touched);
      for (std::uint32_t slot = state.top; slot-- > bottom;) {
        stack_distances_[slot] = lowest(select(visit.touched, visit.distances, kInfinity));
        stack_refs_[slot] = visit.take_nearest();
      }
    }
    pop_and_distribute(queue.states.data(), size);
  }

  template <Query kQuery, class Shape>
  void test_shapes(Tile<Rays>& tile, Queue& queue, unsigned min_rays) {
    const unsigned kept = min_rays == 1 ? 0 : queue.size % kLanes;
    const unsigned size = queue.size - kept;
    std::uint32_t* states = &queue.states[kept];
    const Ref* shapes = &queue.refs[kept];
    // Copies of the first ray pad the last vector, so that every lane reads valid records.
    store(Uint(states[0]), states + size);
    store(Uint(shapes[0]), &queue.refs[kept + size]);
    queue.size = kept;

    for (unsigned i = 0; prefetches_ && !std::is_same_v<Shape, SphereShape> && i < size; ++i)
      prefetch_bytes<kCacheLine>(geometry_->records + (shapes[i] >> kKindBits) + kTagField);

    unsigned hits = 0;
    for (unsigned i = 0; i < size; i += kLanes) {
      const Rays rays = read_ray_states(states_.data(), load(states + i));
      const Uint refs = load(shapes + i);
      const Hit hit =
          intersect_once<kQuery, Shape>(*geometry_, LaneRecords(geometry_->records, refs), rays);
      const Mask closer = is_in_reach<kQuery>(rays, hit, refs) & (lane_numbers() < size - i);
      hits += append(lane_numbers() + i, closer, &hit_indices_[hits]);
      store(kQuery == Query::kEveryHit ? hit.second : hit.distance, &hit_distances_[i]);
    }
    for (unsigned hit = 0; hit < hits; ++hit) {
      const std::uint32_t i = hit_indices_[hit];
      commit_hit<kQuery>(tile, state_at(states[i]), shapes[i], hit_distances_[i]);
    }
    pop_and_distribute(states, size);
  }

  // test_shapes() passes on every hit at exactly t_max, so ties are settled here. For
  // Query::kEveryHit, `distance` is Hit::second.
  template <Query kQuery>
  HWY_INLINE void commit_hit(Tile<Rays>& tile, RayState& state, Ref shape, float distance) {
    Rays& rays = tile[state.slot / kLanes];
    const unsigned lane = state.slot % kLanes;
    if constexpr (kQuery == Query::kEveryHit) {
      if (!filter_->add_to_ray(*geometry_, state.slot, shape, distance < state.t_max)) return;
    }
    if constexpr (kQuery != Query::kClosestHit) {
      set_lane(rays.t_max, lane, kInactive);
      state.top = state.bottom + 1;
    } else if (distance < state.t_max || geometry_->is_before(shape, state.hit)) {
      state.t_max = distance;
      state.hit = shape;
      set_lane(rays.t_max, lane, distance);
      set_lane(rays.hit, lane, shape);
      cull_stack(state);
    }
  }

  // Removes the stack's entries that lie beyond the ray's t_max.
  HWY_INLINE void cull_stack(RayState& state) {
    std::uint32_t kept = state.bottom + 1;
    std::uint32_t next = kept;
    do {
      const Float distances = load(&stack_distances_[next]);
      const Uint refs = load(&stack_refs_[next]);
      const Mask wanted = (lane_numbers() + next < state.top) & (distances <= state.t_max);
      store(compress(distances, wanted), &stack_distances_[kept]);
      store(compress(refs, wanted), &stack_refs_[kept]);
      kept += count(wanted);
      next += kLanes;
    } while (next < state.top);
    state.top = kept;
  }

  bool prefetches_ = false;
  const Geometry* geometry_ = nullptr;
  ShadowFilter* filter_;
  std::uint32_t stack_size_;
  std::vector<Ref> stack_refs_;
  std::vector<float> stack_distances_;
  std::array<RayState, kTileRays> states_;
  std::array<Queue, kSphereLeafKind + 1> queues_;
  EntryPoints entry_points_;
  // Rays are held here on their way from one queue to the next.
  Queue in_transit_;
  std::array<std::uint32_t, kTileRays + kLanes> hit_indices_;
  std::array<float, kTileRays + kLanes> hit_distances_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
