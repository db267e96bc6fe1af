#pragma once

#include "worker/kernel/beam.h"
#include "worker/kernel/rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A BVH as seen from one point of a surface: the nodes around the point are opened, and what lies
// behind the surface is dropped. Rays from there then start among these boxes, not at the root.
class EntryPoints {
 public:
  static constexpr unsigned kMax = 128;

  using Point = std::array<float, 3>;

  HWY_INLINE void gather(const Bvh& bvh, const Point& point, const Point& normal) {
    const float padding =
        std::max({std::abs(point[0]), std::abs(point[1]), std::abs(point[2])}) * kBoxPadding;
    std::array<Ref, kMax> around;
    around[0] = kRootNode;
    unsigned waiting = 1;
    unsigned size = 0;
    while (waiting > 0 && size + waiting + 2 * kLanes <= kMax) {
      const float* node = node_at(bvh.nodes.data(), around[--waiting]);
      const auto array = [&](std::size_t number)
                             MPITRACE_INLINE_LAMBDA { return load(node + number * kLanes); };
      const Uint children = as_bits(array(Bvh::kBoxPlanes));
      Float gap = 0.0F;
      Float height = padding;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const Float low = array(2 * axis) - point[axis];
        const Float high = array(2 * axis + 1) - point[axis];
        gap = max(gap, max(low, -high));
        height = height + max(low * normal[axis], high * normal[axis]);
      }
      const Mask opened = (gap <= 0.0F) & equal(children & kKindMask, kNodeKind);
      const Mask kept = and_not(height >= 0.0F, opened | equal(children, kNoRef));
      for (std::size_t i = 0; i < Bvh::kNodeArrays; ++i)
        store(pack(array(i), kept), &arrays_[i * kMax + size]);
      size += count(kept);
      store(pack(children, opened), &around[waiting]);
      waiting += count(opened);
    }
    // Those that there is no room to open.
    for (; waiting > 0; ++size) {
      for (std::size_t i = 0; i < Bvh::kBoxPlanes; ++i)
        arrays_[i * kMax + size] = i % 2 == 0 ? -kFarT : kFarT;
      arrays_[std::size_t{Bvh::kBoxPlanes} * kMax + size] = std::bit_cast<float>(around[--waiting]);
    }
    size_ = size;
  }

  // Like a node's arrays, but kMax long. The nearest boxes tend to come last.
  const float* arrays() const { return arrays_.data(); }
  unsigned size() const { return size_; }

 private:
  alignas(sizeof(Float)) std::array<float, std::size_t{Bvh::kNodeArrays} * kMax> arrays_{};
  unsigned size_ = 0;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
