#pragma once

#include "worker/kernel/ray_state.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// An entry-point search for a fan, akin to Reshetov, Soupikov and Hurley's for a frustum. The nodes
// that contain the fan's origin are opened, and children that lie behind its surface are dropped.
// The rays then start at the remaining children, not at the root.
//
// In a molecule, the spheres right around the origin stop most rays. Those are therefore set apart,
// and tested first, against many rays at once.
class EntryPoints {
 public:
  static constexpr unsigned kMax = 128;

  using Point = std::array<float, 3>;

  // `skip` is the Rays::skip of all the fan's rays.
  template <Query kQuery>
  HWY_INLINE void gather(const Geometry& geometry, const Point& point, const Point& normal,
                         Ref skip) {
    const float padding = geometry.ray_padding.at(
        std::max({std::abs(point[0]), std::abs(point[1]), std::abs(point[2])}));
    const bool sets_spheres_apart = kQuery == Query::kAnyHit && geometry.clip_planes == nullptr &&
                                    (geometry.bvh->kinds >> kSphereKind & 1U) != 0;
    std::array<Ref, kMax> stack;
    std::array<Ref, kMax> near;
    stack[0] = kRootNode;
    unsigned waiting = 1;
    unsigned size = 0;
    unsigned near_size = 0;
    while (waiting > 0 && size + near_size + waiting + 2 * kLanes <= kMax) {
      const float* node = node_at(geometry.bvh->nodes.data(), stack[--waiting]);
      const auto array = [&](std::size_t number)
                             MPITRACE_INLINE_LAMBDA { return load(node + number * kLanes); };
      const Uint children = as_bits(array(Bvh::kBoxPlanes));
      // `gap` is 0 if a child's box holds the point. `height` is how far the box reaches in front
      // of the surface.
      Float gap = 0.0F;
      Float height = padding;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const Float low = array(2 * axis) - point[axis];
        const Float high = array(2 * axis + 1) - point[axis];
        gap = max(gap, max(low, -high));
        height = height + max(low * normal[axis], high * normal[axis]);
      }
      const Uint kinds = children & kKindMask;
      const Mask opened = (gap <= 0.0F) & equal(kinds, kNodeKind);
      Mask kept = and_not(height >= 0.0F, opened | equal(children, kNoRef) | equal(children, skip));
      if (sets_spheres_apart) {
        const Mask apart =
            kept & (gap <= 0.0F) & (equal(kinds, kSphereKind) | equal(kinds, kSphereLeafKind));
        near_size += append(children, apart, &near[near_size]);
        kept = and_not(kept, apart);
      }
      for (std::size_t i = 0; i < Bvh::kNodeArrays; ++i)
        store(compress(array(i), kept), &arrays_[i * kMax + size]);
      size += count(kept);
      waiting += append(children, opened, &stack[waiting]);
    }
    // Nodes that there is no room to open become entry points, with boxes that every ray hits.
    for (; waiting > 0; ++size) {
      for (std::size_t i = 0; i < Bvh::kBoxPlanes; ++i)
        arrays_[i * kMax + size] = i % 2 == 0 ? -kFarT : kFarT;
      arrays_[std::size_t{Bvh::kBoxPlanes} * kMax + size] = std::bit_cast<float>(stack[--waiting]);
    }
    // No ray hits the lanes that follow the last entry point.
    store(Float(kFarT), &arrays_[size]);
    store(Float(-kFarT), &arrays_[kMax + size]);
    size_ = size;

    sphere_count_ = 0;
    while (near_size > 0)
      add_spheres(geometry.records, near[--near_size], splat(point), splat(normal), padding, skip);
  }

  bool has_near_spheres() const { return sphere_count_ > 0; }

  // Returns those of the fan's rays that the spheres which were set apart occlude.
  HWY_INLINE Mask occluded_nearby(const Vec4f* records, const Rays& rays) const {
    Mask occluded = no_lanes();
    for (unsigned i = 0; i < sphere_count_; ++i) {
      const Hit hit =
          SphereShape::intersect_without_branch(SharedRecord(records, spheres_[i]), rays);
      occluded = occluded | (hit.lanes & (hit.distance < rays.t_max));
    }
    return occluded;
  }

  // Pushes the entry points that a ray hits. The nearest tend to end on top.
  HWY_INLINE void push(RayState& state, Ref* __restrict stacks) const {
    std::uint32_t top = state.top;
    for (unsigned first = 0; first < size_; first += kLanes) {
      const Visit visit = visit_boxes<kMax>(state, &arrays_[first]);
      top += append(visit.children, visit.touched, stacks + top);
    }
    state.top = top;
  }

 private:
  // Sets apart a sphere, or those of a leaf that reach in front of the surface.
  HWY_INLINE void add_spheres(const Vec4f* records, Ref ref, const Float3& point,
                              const Float3& normal, float padding, Ref skip) {
    if ((ref & kKindMask) == kSphereKind) {
      spheres_[sphere_count_++] = ref;
      return;
    }
    const auto [centre, radius] = ConsecutiveRecords(records + (ref >> kKindBits)).fields;
    const Uint spheres =
        shift_left<kKindBits>(lane_numbers()) + (ref - kSphereLeafKind + kSphereKind);
    const Float height = dot(centre - point, normal) + abs(radius) * (1 + 4 * kBoxPadding);
    const Mask ahead = lanes_of(spheres_in_leaf(bits(radius < 0.0F))) & (height >= -padding);
    sphere_count_ +=
        append(spheres, and_not(ahead, equal(spheres, skip)), &spheres_[sphere_count_]);
  }

  // These are laid out like a node's arrays, but are kMax long.
  alignas(sizeof(Float)) std::array<float, std::size_t{Bvh::kNodeArrays} * kMax> arrays_{};
  unsigned size_ = 0;
  std::array<Ref, std::size_t{kMax} * kLanes> spheres_;
  unsigned sphere_count_ = 0;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
