#pragma once

#include "worker/kernel/mailbox.h"
#include "worker/kernel/rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Sums the optical depths of the surfaces that a tile's shadow rays cross, for Query::kEveryHit.
// The sums are exact (see kOpticalDepthStep), so the order of the hits does not matter, as it would
// in a product of transmittances.
class ShadowFilter {
 public:
  // A ray counts as occluded once every channel's optical depth is above this.
  static constexpr float kDark = 12;

  // `of_materials` points at the first material's optical depths, in its extended record.
  explicit ShadowFilter(const Vec4f* of_materials) : of_materials_(of_materials) {}

  void clear(GroupSet groups) {
    while (groups != 0) sums_[take_lowest_bit(groups)] = {all3(0.0F), all3(0.0F), 0};
  }

  // The group's further hits are in an instance whose materials start at this one.
  HWY_INLINE void set_first_material(int group, std::uint32_t material) {
    sums_[group].first_material = material;
  }

  // Must be called before the groups traverse a BVH.
  void start_traversal(GroupSet groups) {
    mailbox_.clear();
    while (groups != 0) {
      Sums& sums = sums_[take_lowest_bit(groups)];
      sums.at_start = sums.depth;
    }
  }

  // Forgets the groups' hits in the BVH, which they are to traverse again.
  void restart_traversal(GroupSet groups) {
    mailbox_.clear();
    while (groups != 0) {
      Sums& sums = sums_[take_lowest_bit(groups)];
      sums.depth = sums.at_start;
    }
  }

  // Adds a shape, which the lanes `once` cross, and of those the lanes `twice` again. Returns the
  // lanes that are then dark.
  HWY_INLINE Mask add(const Geometry& geometry, int group, Ref shape, Mask once, Mask twice) {
    if (may_recur(geometry, shape))
      once = and_not(once, lanes_of(mailbox_.add(group, shape, bits(once))));
    const Float crossings = select(once, select(twice, 2.0F, 1.0F), 0.0F);
    Float3& depth = sums_[group].depth;
    depth = depth + splat(optical_depth_of(geometry, group, shape)) * crossings;
    return min(min(depth.x, depth.y), depth.z) > kDark;
  }

  // Does the same for the one ray in this slot.
  HWY_INLINE bool add_to_ray(const Geometry& geometry, unsigned slot, Ref shape, bool twice) {
    const int group = static_cast<int>(slot / kLanes);
    const unsigned lane = slot % kLanes;
    if (may_recur(geometry, shape) && (mailbox_.add(group, shape, 1U << lane) >> lane & 1U) != 0)
      return false;
    const auto add_to = [&](Float& sums, float depth) MPITRACE_INLINE_LAMBDA {
      const float sum = get_lane(sums, lane) + depth * static_cast<float>(twice ? 2 : 1);
      set_lane(sums, lane, sum);
      return sum;
    };
    Float3& sums = sums_[group].depth;
    const Vec4f depth = optical_depth_of(geometry, group, shape);
    return std::min({add_to(sums.x, depth.x), add_to(sums.y, depth.y), add_to(sums.z, depth.z)}) >
           kDark;
  }

  HWY_INLINE const Float3& optical_depth(int group) const { return sums_[group].depth; }

 private:
  struct Sums {
    Float3 depth;
    Float3 at_start;
    std::uint32_t first_material;
  };

  HWY_INLINE static bool may_recur(const Geometry& geometry, Ref shape) {
    return geometry.bvh->has_splits && (shape & kKindMask) != kSphereKind &&
           (shape & kKindMask) < kFirstLooseKind;
  }

  HWY_INLINE const Vec4f& optical_depth_of(const Geometry& geometry, int group, Ref shape) const {
    const std::size_t material = geometry.material_of(shape) + sums_[group].first_material;
    return of_materials_[material << kExtendedFieldsLog2];
  }

  Tile<Sums> sums_;
  const Vec4f* of_materials_;
  Mailbox mailbox_;
};

// Applies the hits on one shape to a group's rays, as Query describes. Returns the lanes that hit.
// Only Query::kEveryHit uses `filter` and `group`.
template <Query kQuery>
HWY_INLINE Mask record_hit(const Geometry& geometry, Rays& rays, const Hit& hit, Ref shape,
                           ShadowFilter* filter, int group) {
  if constexpr (kQuery != Query::kEveryHit) {
    return record_hit<kQuery>(geometry, rays, hit, shape);
  } else {
    const Mask reached = is_in_reach<kQuery>(rays, hit, shape);
    if (!any(reached)) return reached;
    const Mask dark = filter->add(geometry, group, shape, reached, hit.second < rays.t_max);
    rays.t_max = select(dark, kInactive, rays.t_max);
    return reached;
  }
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
