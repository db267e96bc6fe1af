#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "worker/kernel/beam.h"
#include "worker/kernel/entry_points.h"
#include "worker/kernel/paging/brick_pins.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Ray stream traversal, for incoherent rays. Many rays are in flight, each with its own stack, and
// each waits in the queue for what it must test next: a node, a leaf, or one kind of shape. A node
// test fills the lanes with the children, for one ray, and a shape test fills them with different
// rays. Few branches depend on one ray's result, and its cache misses overlap the other rays' work.
class StreamTraversal {
 public:
  explicit StreamTraversal(int max_depth)
      :  // An odd number of 16-entry cache lines spreads the stacks over the cache's sets.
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

  // Runs an any-hit query in which each fan's rays start at its EntryPoints.
  void run_fans(const Geometry& geometry, Tile<Rays>& tile, GroupSet groups, const Fans& fans) {
    GroupSet starts = fans.starts;
    run_queues<Query::kAnyHit>(geometry, tile, groups, [&]() MPITRACE_INLINE_LAMBDA {
      const int first = take_lowest_bit(starts);
      // These are the remaining groups before the next start, or all of them after the last.
      const GroupSet fan = groups & ~starts & (starts - 1);
      groups &= ~fan;
      admit_fan(tile, fan, tile[first].origin, fans.normals[first]);
    });
  }

 private:
  static constexpr int kTileRays = kTileGroups * kLanes;
  static constexpr unsigned kTargetQueueSize = 256;
  static constexpr unsigned kRaysPerPass = 32;
  static constexpr std::uint32_t kArrayBytes = kNodeWidth * sizeof(float);

  // One axis of a ray's slab test: distance = plane * scale + bias.
  struct Slab {
    float scale;
    float near_bias;
    float far_bias;
    // This is the offset of the near planes' array from the node's start, in bytes.
    std::uint32_t near_plane;
  };

  // write_states() and test_shapes() treat this as a record of six fields, so the order matters.
  struct alignas(32) RayState {
    std::array<float, 3> origin;
    float t_max;
    std::array<float, 3> direction;
    Ref skip;
    std::array<Slab, 3> slabs;
    Ref hit;
    // `top` is the index of the stack's first free entry. The entry at `bottom` holds kNoRef.
    std::uint32_t top;
    std::uint32_t bottom;
    // This is the ray's index in the tile: group * kLanes + lane.
    std::uint32_t slot;
  };

  // Waiting rays: the offset in bytes of each ray's RayState, and the node or shape that it tests
  // next.
  struct Queue {
    std::array<std::uint32_t, kTileRays + kLanes> states;
    std::array<Ref, kTileRays + kLanes> refs;
    unsigned size = 0;
  };

  // Runs until all the rays are finished. Each call of admit_more() must queue the rays of some
  // groups, and remove those groups from `groups`.
  template <Query kQuery, class Admit>
  HWY_INLINE void run_queues(const Geometry& geometry, Tile<Rays>& tile, const GroupSet& groups,
                             const Admit& admit_more) {
    geometry_ = &geometry;
    Queue& at_nodes = queues_[kNodeKind];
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
      for (Ref kind = 1; kind <= kLastKind; ++kind) {
        if (queues_[kind].size < min_rays) continue;
        visit_kind(kind, [&]<class Shape>(Shape) {
          if constexpr (Shape::kBounded) test_shapes<kQuery, Shape>(tile, queues_[kind], min_rays);
        });
      }
      busy = false;
      for (const Queue& queue : queues_) busy |= queue.size > 0;
    }
  }

  HWY_INLINE std::byte* state_bytes() { return reinterpret_cast<std::byte*>(states_.data()); }

  HWY_INLINE RayState& state_at(std::uint32_t offset) {
    return *reinterpret_cast<RayState*>(state_bytes() + offset);
  }

  HWY_INLINE static Float4 slab_along(std::uint32_t axis, Float origin, Float direction,
                                      Float padding) {
    const Float scale = safe_reciprocal(direction);
    const Float slack = abs(padding * scale);
    const Float bias = -origin * scale;
    const Uint low_plane = 2 * axis * kArrayBytes;
    return {scale, bias - slack, bias + slack,
            from_bits(select(scale < 0.0F, low_plane + kArrayBytes, low_plane))};
  }

  // Writes a RayState for each of the group's rays, and returns the states' offsets.
  HWY_INLINE Uint write_states(const Rays& rays, int group) {
    const Uint slots = lane_numbers() + static_cast<std::uint32_t>(group * kLanes);
    const Uint bottoms = slots * stack_size_;
    const Float padding = max_abs(rays.origin) * kBoxPadding;
    const Float3& from = rays.origin;
    const Float3& along = rays.direction;
    std::byte* field = state_bytes() + sizeof(RayState) * group * kLanes;
    const auto write = [&](const Float4& values) MPITRACE_INLINE_LAMBDA {
      scatter4(values, field, sizeof(RayState));
      field += sizeof(Vec4f);
    };
    write({from.x, from.y, from.z, rays.t_max});
    write({along.x, along.y, along.z, from_bits(rays.skip)});
    write(slab_along(0, from.x, along.x, padding));
    write(slab_along(1, from.y, along.y, padding));
    write(slab_along(2, from.z, along.z, padding));
    write({from_bits(rays.hit), from_bits(bottoms + 1U), from_bits(bottoms), from_bits(slots)});
    return slots * std::uint32_t{sizeof(RayState)};
  }

  void admit(const Rays& rays, int group) {
    const Ref root = geometry_->root();
    Queue& queue = queues_[root & kKindMask];
    store(compress(write_states(rays, group), rays.active()), &queue.states[queue.size]);
    store(Uint(root), &queue.refs[queue.size]);
    queue.size += count(rays.active());
  }

  void admit_fan(const Tile<Rays>& tile, GroupSet groups, const Float3& origins,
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
      entry_points_.gather(*geometry_->bvh, in_lane(origins), in_lane(normals));
      for (GroupSet left = groups; left != 0;)
        in_transit_.states[size++] = push_entry_points(take_lowest_bit(left) * kLanes + lane);
    }
    pop_and_distribute(in_transit_.states.data(), size);
  }

  // Pushes the entry points that a ray hits, and returns its state's offset. An inactive ray hits
  // none.
  HWY_INLINE std::uint32_t push_entry_points(unsigned slot) {
    const RayState state = states_[slot];
    const unsigned boxes = entry_points_.size();
    Ref* stack_refs = stack_refs_.data();
    std::uint32_t top = state.top;
    for (unsigned first = 0; first < boxes; first += kLanes) {
      const Visit visit = test_children<EntryPoints::kMax>(state, entry_points_.arrays() + first);
      const Mask touched = visit.touched & (lane_numbers() < boxes - first);
      store(compress(visit.children, touched), stack_refs + top);
      top += count(touched);
    }
    states_[slot].top = top;
    return slot * sizeof(RayState);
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

  // The result of testing one ray against a node's children.
  struct Visit {
    Uint children;
    Float distances;
    Mask touched;
  };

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
      for (unsigned i = 0; i < in_pass; ++i) {
        visits[i] = kKind == kNodeKind ? test_children(state_at(states[i]), node_at(nodes, refs[i]))
                                       : test_leaf(state_at(states[i]), records, refs[i]);
      }
      if constexpr (kQuery == Query::kClosestHit) {
        for (unsigned i = 0; i < in_pass; ++i) refs[i] = take_nearest(visits[i]);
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
      if constexpr (kQuery == Query::kAnyHit) {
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
      Visit visit = test_children(state, node_at(nodes, queue.refs[i]));
      const std::uint32_t bottom = state.top;
      state.top += count(visit.touched);
      for (std::uint32_t slot = state.top; slot-- > bottom;) {
        stack_distances_[slot] = lowest(select(visit.touched, visit.distances, kInfinity));
        stack_refs_[slot] = take_nearest(visit);
      }
    }
    pop_and_distribute(queue.states.data(), size);
  }

  template <unsigned kArrayLength = kNodeWidth>
  HWY_INLINE static Visit test_children(const RayState& state, const float* node) {
    const auto plane = [&](std::uint32_t offset) MPITRACE_INLINE_LAMBDA {
      return load(
          reinterpret_cast<const float*>(reinterpret_cast<const std::byte*>(node) +
                                         std::size_t{offset} * (kArrayLength / kNodeWidth)));
    };
    Float first = 0.0F;
    Float last = state.t_max;
    for (const Slab& slab : state.slabs) {
      const Float scale = slab.scale;
      first = max(inexact_multiply_add(plane(slab.near_plane), scale, slab.near_bias), first);
      last = min(inexact_multiply_add(plane(slab.near_plane ^ kArrayBytes), scale, slab.far_bias),
                 last);
    }
    const Uint children = as_bits(plane(Bvh::kBoxPlanes * kArrayBytes));
    return {children, first, and_not(first <= last, equal(children, state.skip))};
  }

  // Touches the spheres that the ray may hit. The lanes past the leaf's end hold other spheres of
  // the same BVH, or ones of radius 0, and testing those too does no harm.
  HWY_INLINE static Visit test_leaf(const RayState& state, const Vec4f* records, Ref leaf) {
    const ConsecutiveRecords spheres(records + (leaf >> kKindBits));
    const auto lanes_of = [](const std::array<float, 3>& v) MPITRACE_INLINE_LAMBDA {
      return Float3{v[0], v[1], v[2]};
    };
    const auto [middle, half_squared] = SphereShape::chord(
        spheres, {lanes_of(state.origin), lanes_of(state.direction), 0.0F, kNoRef, kNoRef});
    const Float radius = abs(spheres.fields.w);
    const Float first = max(middle - radius, 0.0F);
    const Uint children =
        shift_left<kKindBits>(lane_numbers()) + (leaf - kSphereLeafKind + kSphereKind);
    const Mask touched = (half_squared > 0.0F) & (first <= min(middle + radius, state.t_max));
    return {children, first, and_not(touched, equal(children, state.skip))};
  }

  // Removes the nearest child from visit.touched, and returns it. Returns kNoRef if no child was
  // touched.
  HWY_INLINE static Ref take_nearest(Visit& visit) {
    // A key is a distance, rounded down, with the lane's number in its last bits.
    constexpr std::uint32_t kLaneBits = kLanes - 1;
    const Uint keys = (as_bits(visit.distances) & ~kLaneBits) | lane_numbers();
    const Uint nearest = lowest_in_all(select(visit.touched, keys, kNoRef));
    visit.touched = and_not(visit.touched, equal(keys, nearest));
    const std::uint32_t key = first_lane(nearest);
    // The key's top bit is set only if no child was touched, and turns the result into kNoRef.
    return get_lane(visit.children, key & kLaneBits) | (0 - (key >> 31U));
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

    unsigned hits = 0;
    for (unsigned i = 0; i < size; i += kLanes) {
      const LaneRecords state_records(reinterpret_cast<const Vec4f*>(state_bytes()),
                                      load(states + i));
      const auto [origin, t_max] = state_records.field(0);
      const Rays rays{origin, state_records.field(1).xyz, t_max, kNoRef, kNoRef};
      const Uint refs = load(shapes + i);
      const Hit hit =
          intersect_once<kQuery, Shape>(*geometry_, LaneRecords(geometry_->records, refs), rays);
      const Mask closer = is_in_reach<kQuery>(rays, hit, refs) & (lane_numbers() < size - i);
      store(compress(lane_numbers() + i, closer), &hit_indices_[hits]);
      store(hit.distance, &hit_distances_[i]);
      hits += count(closer);
    }
    for (unsigned hit = 0; hit < hits; ++hit) {
      const std::uint32_t i = hit_indices_[hit];
      commit_hit<kQuery>(tile, state_at(states[i]), shapes[i], hit_distances_[i]);
    }
    pop_and_distribute(states, size);
  }

  // test_shapes() passes on every hit at exactly t_max, so ties are settled here.
  template <Query kQuery>
  HWY_INLINE void commit_hit(Tile<Rays>& tile, RayState& state, Ref shape, float distance) {
    Rays& rays = tile[state.slot / kLanes];
    const unsigned lane = state.slot % kLanes;
    if constexpr (kQuery == Query::kAnyHit) {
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

  const Geometry* geometry_ = nullptr;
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
