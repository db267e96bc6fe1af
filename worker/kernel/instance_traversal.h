#pragma once

#include <vector>

#include "worker/kernel/instance_space.h"
#include "worker/kernel/traversal.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Two-level instancing: a top-level BVH in the main space holds the instances, and each brick has a
// BVH in its own space. In each round, every group advances to its next instance, and all the
// groups that have reached the same geometry traverse it together.
class InstanceTraversal {
 public:
  InstanceTraversal(const Instances& instanced, Traversal& traversal, ShadowFilter& filter)
      : instanced_(instanced), traversal_(traversal), filter_(filter) {}

  // A closest-hit query also stores the instance of each new hit in `instances`.
  template <Query kQuery>
  void run(const Bvh& top_level, Tile<Rays>& tile, GroupSet groups, Tile<Uint>& instances) {
    mailbox_.clear();
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      states_[group].start(tile[group], splat(instanced_.origin.rounded), top_level);
    }
    while (groups != 0) {
      for (GroupSet left = groups; left != 0;) {
        const int group = take_lowest_bit(left);
        if (!enter_next_instance(top_level, tile[group], group)) groups &= ~(GroupSet{1} << group);
      }
      for (GroupSet left = groups; left != 0;) left &= ~trace_one_geometry<kQuery>(left);
      for (GroupSet left = groups; left != 0;) {
        const int group = take_lowest_bit(left);
        merge_hits<kQuery>(group, tile[group], instances[group]);
      }
    }
  }

 private:
  // The state of one group's traversal of the top-level BVH.
  struct GroupState {
    struct StackEntry {
      // This points at the child's element in its node's first array.
      const float* planes;
      float distance;
    };

    void start(const Rays& rays, const Float3& to_main_space, const Bvh& top_level) {
      const Float3 padding =
          all3((max_abs(rays.origin) + max_abs(to_main_space)) * kInstancePadding);
      origin_for_low = rays.origin + to_main_space + padding;
      origin_for_high = rays.origin + to_main_space - padding;
      inv_direction = {safe_reciprocal(rays.direction.x), safe_reciprocal(rays.direction.y),
                       safe_reciprocal(rays.direction.z)};
      stack.clear();
      push_children(rays, top_level.nodes.data());
    }

    HWY_INLINE Hit enter(const Rays& rays, const float* planes) const {
      const auto corner = [&](int side) MPITRACE_INLINE_LAMBDA {
        return Float3{planes[side * kNodeWidth], planes[(2 + side) * kNodeWidth],
                      planes[(4 + side) * kNodeWidth]};
      };
      const Float3 low = (corner(0) - origin_for_low) * inv_direction;
      const Float3 high = (corner(1) - origin_for_high) * inv_direction;
      const Float3 near = min(low, high);
      const Float3 far = max(low, high);
      const Float first = max(max(near.x, near.y), max(near.z, 0.0F));
      return {first <= min(min(far.x, far.y), min(far.z, rays.t_max)), first};
    }

    // Pushes the children that any ray hits. The nearest ends on top.
    void push_children(const Rays& rays, const float* node) {
      const std::ptrdiff_t bottom = std::ssize(stack);
      for (const float* child = node; child != node + kNodeWidth && ref_of(child) != kNoRef;
           ++child) {
        const Hit entry = enter(rays, child);
        if (any(entry.lanes))
          stack.push_back({child, lowest(select(entry.lanes, entry.distance, kFarT))});
      }
      std::sort(stack.begin() + bottom, stack.end(),
                [](const StackEntry& a, const StackEntry& b) { return a.distance > b.distance; });
    }

    // These are the rays' origins in the main space, shifted so as to pad the boxes.
    Float3 origin_for_low;
    Float3 origin_for_high;
    Float3 inv_direction;
    // This is as in InstanceSpace::ObjectRays.
    Float stretch;
    Ref instance = kNoInstance;
    std::uint32_t geometry = 0;
    std::vector<StackEntry> stack;
  };

  // Finds the next instance whose box the group hits, and transforms the rays into its object
  // space. Returns false if there is none.
  bool enter_next_instance(const Bvh& top_level, const Rays& rays, int group) {
    GroupState& state = states_[group];
    while (!state.stack.empty()) {
      const float* planes = state.stack.back().planes;
      state.stack.pop_back();
      Mask lanes = state.enter(rays, planes).lanes;
      if (!any(lanes)) continue;
      const Ref ref = ref_of(planes);
      if ((ref & kKindMask) == kNodeKind) {
        state.push_children(rays, node_at(top_level.nodes.data(), ref));
        continue;
      }
      if (top_level.has_splits)
        lanes = and_not(lanes, lanes_of(mailbox_.add(group, ref, bits(lanes))));
      if (!any(lanes)) continue;
      const SharedRecord record(instanced_.records, ref);
      const float* info = record.values(kInstanceInfoField);
      state.geometry = std::bit_cast<std::uint32_t>(info[0]);
      if (state.geometry / 2 == instanced_.direct_brick) continue;
      const auto [object_rays, stretch] =
          InstanceSpace(record, instanced_.origin)
              .transform(rays, lanes, record.field(kInstanceInfoField));
      object_rays_[group] = object_rays;
      state.stretch = stretch;
      state.instance = ref;
      entered_[group] = lanes;
      filter_.set_first_material(
          group, std::bit_cast<std::uint32_t>(record.values(kInstanceAppearanceField)[3]));
      return true;
    }
    return false;
  }

  // Traces all the groups that are in the same geometry as the first group, and returns them.
  template <Query kQuery>
  GroupSet trace_one_geometry(GroupSet groups) {
    const std::uint32_t geometry = states_[std::countr_zero(groups)].geometry;
    GroupSet together = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      together |= GroupSet{states_[group].geometry == geometry} << group;
    }
    traversal_.set_geometry(instanced_.geometries[geometry]);
    BrickPins* const pins = instanced_.geometries[geometry].pins;
    if (pins != nullptr) {
      pins->save_hits = [this, together] {
        for (GroupSet left = kQuery == Query::kClosestHit ? together : 0; left != 0;) {
          const int group = take_lowest_bit(left);
          copy_hits(group, ~equal(object_rays_[group].hit, kNoRef), 0);
        }
      };
    }
    traversal_.trace<kQuery>(object_rays_, together);
    if (pins != nullptr) pins->release();
    return together;
  }

  // Replaces hits in a packed file with copies. Each ray has two places for them: one for the
  // instance that it is in, and one for its closest hit of all, which lasts until it is shaded.
  void copy_hits(int group, Mask lanes, std::uint32_t which) {
    static_assert(2 * kTileGroups * kLanes <= BrickCache::kHitFields);
    BrickPins& pins = *instanced_.geometries[states_[group].geometry].pins;
    Uint& hits = object_rays_[group].hit;
    for (unsigned left = bits(lanes); left != 0;) {
      const int lane = take_lowest_bit(left);
      const std::uint32_t place = (which * kTileGroups + group) * kLanes + lane;
      set_lane(hits, lane, pins.copy(get_lane(hits, lane), place));
    }
  }

  // Particles that are too many for one brick are several instances of one object. Ties among those
  // are broken as within a brick. Returns `wins` with the tied lanes decided.
  [[gnu::cold]] HWY_NOINLINE Mask break_particle_ties(int group, const Rays& rays,
                                                      const Uint& instances, Mask tied,
                                                      Mask wins) const {
    const auto info_of = [&](Ref instance) {
      return std::bit_cast<std::array<std::uint32_t, 4>>(
          instanced_.records[(instance >> kKindBits) + kInstanceInfoField]);
    };
    const Ref own = states_[group].instance;
    for (unsigned left = bits(tied); left != 0;) {
      const int lane = take_lowest_bit(left);
      const Ref other = get_lane(instances, lane);
      if (other == kNoInstance || info_of(other)[1] != info_of(own)[1]) continue;
      const auto key_of = [&](Ref instance, const Float& distances, const Uint& hits) {
        return std::pair(get_lane(distances, lane),
                         particle_key(instanced_.geometries[info_of(instance)[0]].records,
                                      get_lane(hits, lane)));
      };
      const Mask one = equal(lane_numbers(), static_cast<std::uint32_t>(lane));
      const Rays& local = object_rays_[group];
      const bool is_before =
          key_of(own, local.t_max, local.hit) < key_of(other, object_distances_[group], rays.hit);
      wins = is_before ? wins | one : and_not(wins, one);
    }
    return wins;
  }

  template <Query kQuery>
  HWY_INLINE void merge_hits(int group, Rays& rays, Uint& instances) {
    const Rays& local = object_rays_[group];
    if constexpr (kQuery != Query::kClosestHit) {
      rays.t_max = select(and_not(entered_[group], local.active()), kInactive, rays.t_max);
    } else {
      const GroupState& state = states_[group];
      const Float distance = local.t_max / state.stretch;
      // The earlier instance wins a tie, and kNoInstance sorts before every instance.
      const Mask hit = ~equal(local.hit, kNoRef);
      const Mask tied = hit & equal(distance, rays.t_max);
      Mask better = (hit & (distance < rays.t_max)) | (tied & (Uint(state.instance) < instances));
      if (const Geometry& geometry = instanced_.geometries[state.geometry];
          geometry.has_particles) {
        if (any(tied)) better = break_particle_ties(group, rays, instances, tied, better);
        object_distances_[group] = select(better, local.t_max, object_distances_[group]);
        if (geometry.pins != nullptr) copy_hits(group, better, 1);
      }
      rays.t_max = select(better, distance, rays.t_max);
      rays.hit = select(better, local.hit, rays.hit);
      instances = select(better, state.instance, instances);
    }
  }

  Tile<Rays> object_rays_{};
  // For a closest hit on a particle, this is its distance in object space.
  Tile<Float> object_distances_{};
  Tile<GroupState> states_;
  Tile<Mask> entered_;
  Mailbox mailbox_;
  const Instances& instanced_;
  Traversal& traversal_;
  ShadowFilter& filter_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
