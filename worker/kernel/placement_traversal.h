#pragma once

#include <vector>

#include "worker/kernel/traversal.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Finds what rays meet in placed meshes. In each round, every group goes on to its next placement,
// and all that have come to the same mesh go through it together, in its own space.
class PlacementTraversal {
 public:
  // `traversal` must have room for the meshes.
  PlacementTraversal(const PlacedMeshes& placed, Traversal& traversal)
      : placed_(placed), traversal_(traversal) {}

  // For the nearest, it also notes in `placements` where a ray's new hit stands.
  template <Goal kGoal>
  void run(const Bvh& boxes, Tile<Rays>& tile, GroupSet groups, Tile<Uint>& placements) {
    if (boxes.nodes.empty()) return;
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      walks_[group].start(tile[group], boxes);
    }
    while (groups != 0) {
      for (GroupSet left = groups; left != 0;) {
        const int group = take_lowest_bit(left);
        if (!enter_next(boxes, tile[group], group)) groups &= ~(GroupSet{1} << group);
      }
      for (GroupSet left = groups; left != 0;) left &= ~trace_one_mesh<kGoal>(left);
      for (GroupSet left = groups; left != 0;) {
        const int group = take_lowest_bit(left);
        take_back<kGoal>(group, tile[group], placements[group]);
      }
    }
  }

 private:
  // One group's way through the placements' boxes.
  struct Walk {
    struct Waiting {
      // The child's place in its node's first array.
      const float* planes;
      float distance;
    };

    void start(const Rays& rays, const Bvh& boxes) {
      per_unit = {per_slope(rays.direction.x), per_slope(rays.direction.y),
                  per_slope(rays.direction.z)};
      stack.clear();
      push_children(rays, boxes.nodes.data());
    }

    HWY_INLINE Crossing enter(const Rays& rays, const float* planes) const {
      const auto corner = [&](int side) MPITRACE_INLINE_LAMBDA {
        return Float3{planes[side * kNodeWidth], planes[(2 + side) * kNodeWidth],
                      planes[(4 + side) * kNodeWidth]};
      };
      const Float3 padding = all3(max_abs(rays.origin) * (4 * kBoxPadding));
      const Float3 low = (corner(0) - padding - rays.origin) * per_unit;
      const Float3 high = (corner(1) + padding - rays.origin) * per_unit;
      const Float3 near = min(low, high);
      const Float3 far = max(low, high);
      const Float first = max(max(near.x, near.y), max(near.z, 0.0F));
      return {first <= min(min(far.x, far.y), min(far.z, rays.limit)), first};
    }

    // The nearest ends on top.
    void push_children(const Rays& rays, const float* node) {
      const std::ptrdiff_t bottom = std::ssize(stack);
      for (const float* child = node; child != node + kNodeWidth && ref_of(child) != kNothing;
           ++child) {
        const auto [lanes, distance] = enter(rays, child);
        if (any(lanes)) stack.push_back({child, lowest(select(lanes, distance, kNoLimit))});
      }
      std::sort(stack.begin() + bottom, stack.end(),
                [](const Waiting& a, const Waiting& b) { return a.distance > b.distance; });
    }

    Float3 per_unit;
    // In the current placement: the mesh's units in one of the kernel's, along each ray.
    Float stretch;
    Ref placement = kNotPlaced;
    std::uint32_t mesh = 0;
    std::vector<Waiting> stack;
  };

  // Returns false if there is none.
  bool enter_next(const Bvh& boxes, const Rays& rays, int group) {
    Walk& walk = walks_[group];
    while (!walk.stack.empty()) {
      const float* planes = walk.stack.back().planes;
      walk.stack.pop_back();
      const Mask lanes = walk.enter(rays, planes).lanes;
      if (!any(lanes)) continue;
      const Ref ref = ref_of(planes);
      if ((ref & kKindMask) == kNodeKind) {
        walk.push_children(rays, node_at(boxes.nodes.data(), ref));
        continue;
      }
      const SharedRecord record(placed_.rows.data(), ref);
      const OwnSpace space(record);
      const Float3 step = space.vector(rays.direction);
      walk.placement = ref;
      walk.mesh = std::bit_cast<std::uint32_t>(record.values(kPlacementNumbersRow)[0]);
      walk.stretch = sqrt(dot(step, step));
      // A little more, so that rounding hides nothing that would beat the nearest so far.
      const Float limit = min(rays.limit * walk.stretch * (1 + 0x1p-20F), kNoLimit);
      own_rays_[group] = {space.point(rays.origin), step * (1.0F / walk.stretch),
                          select(lanes, limit, kRetired), kNothing, kNothing};
      entered_[group] = lanes;
      return true;
    }
    return false;
  }

  // That of the first group. Returns the groups that are in it.
  template <Goal kGoal>
  GroupSet trace_one_mesh(GroupSet groups) {
    const std::uint32_t mesh = walks_[std::countr_zero(groups)].mesh;
    GroupSet together = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      together |= GroupSet{walks_[group].mesh == mesh} << group;
    }
    traversal_.turn_to(placed_.meshes[mesh]);
    kGoal == Goal::kAny ? traversal_.find_any(own_rays_, together, no_grid_)
                        : traversal_.find_nearest(own_rays_, together, no_grid_);
    return together;
  }

  template <Goal kGoal>
  HWY_INLINE void take_back(int group, Rays& rays, Uint& placements) const {
    const Rays& own = own_rays_[group];
    if constexpr (kGoal == Goal::kAny) {
      rays.limit = select(and_not(entered_[group], own.live()), kRetired, rays.limit);
    } else {
      const Walk& walk = walks_[group];
      const Float distance = own.limit / walk.stretch;
      const Mask wins_tie = equal(distance, rays.limit) & (Uint(walk.placement) < placements);
      const Mask better = and_not((distance < rays.limit) | wins_tie, equal(own.hit, kNothing));
      rays.limit = select(better, distance, rays.limit);
      rays.hit = select(better, own.hit, rays.hit);
      placements = select(better, walk.placement, placements);
    }
  }

  Tile<Rays> own_rays_{};
  Tile<Walk> walks_;
  Tile<Mask> entered_;
  const SightGrid no_grid_;
  const PlacedMeshes& placed_;
  Traversal& traversal_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
