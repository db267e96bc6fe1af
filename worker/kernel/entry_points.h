#pragma once

#include "worker/kernel/beam.h"
#include "worker/kernel/rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// An entry-point search for the rays that leave one surface point, akin to Reshetov, Soupikov and
// Hurley's for a frustum. The nodes that contain the point are opened, and children that lie behind
// the surface are dropped. The rays then start at the remaining children, not at the root.
class EntryPoints {
 public:
  static constexpr unsigned kMax = 128;

  using Point = std::array<float, 3>;

  HWY_INLINE void gather(const Bvh& bvh, const Point& point, const Point& normal) {
    const float padding =
        std::max({std::abs(point[0]), std::abs(point[1]), std::abs(point[2])}) * kBoxPadding;
    std::array<Ref, kMax> stack;
    stack[0] = kRootNode;
    unsigned waiting = 1;
    unsigned size = 0;
    while (waiting > 0 && size + waiting + 2 * kLanes <= kMax) {
      const float* node = node_at(bvh.nodes.data(), stack[--waiting]);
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
      const Mask opened = (gap <= 0.0F) & equal(children & kKindMask, kNodeKind);
      const Mask kept = and_not(height >= 0.0F, opened | equal(children, kNoRef));
      for (std::size_t i = 0; i < Bvh::kNodeArrays; ++i)
        store(compress(array(i), kept), &arrays_[i * kMax + size]);
      size += count(kept);
      store(compress(children, opened), &stack[waiting]);
      waiting += count(opened);
    }
    // Nodes that there is no room to open become entry points, with boxes that every ray hits.
    for (; waiting > 0; ++size) {
      for (std::size_t i = 0; i < Bvh::kBoxPlanes; ++i)
        arrays_[i * kMax + size] = i % 2 == 0 ? -kFarT : kFarT;
      arrays_[std::size_t{Bvh::kBoxPlanes} * kMax + size] = std::bit_cast<float>(stack[--waiting]);
    }
    size_ = size;
  }

  // Returns the entry points, laid out like a node's arrays but kMax long. The nearest boxes tend
  // to come last.
  const float* arrays() const { return arrays_.data(); }
  unsigned size() const { return size_; }

 private:
  alignas(sizeof(Float)) std::array<float, std::size_t{Bvh::kNodeArrays} * kMax> arrays_{};
  unsigned size_ = 0;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
