#include "worker/kernel/build/unpack_shapes.h"

#include <algorithm>

#include "worker/kernel/shapes/kinds.h"

namespace mpitrace {

using HWY_NAMESPACE::visit_kind;

Box bounds_of(const Vec4f* table, Ref shape) {
  Box box;
  visit_kind(shape & kKindMask, [&]<class Shape>(Shape) {
    if constexpr (Shape::kBounded) box = bounds(Shape::unpack(table, table + (shape >> kKindBits)));
  });
  return box;
}

Hull hull_of(const Vec4f* table, Ref shape) {
  Hull hull;
  visit_kind(shape & kKindMask, [&]<class Shape>(Shape) {
    if constexpr (Shape::kBounded)
      hull = Shape::hull(Shape::unpack(table, table + (shape >> kKindBits)));
  });
  return hull;
}

void make_prims(const Vec4f* table, Ref first, std::uint32_t stride, std::span<PrimRef> prims) {
  visit_kind(first & kKindMask, [&]<class Shape>(Shape) {
    if constexpr (Shape::kBounded) {
      for (Ref shape = first; PrimRef & prim : prims) {
        prim = {bounds(Shape::unpack(table, table + (shape >> kKindBits))), shape};
        shape += stride;
      }
    }
  });
}

boost::container::static_vector<BvhChild, Bvh::kMaxWidth> children_of(const Geometry& geometry,
                                                                      int width, Ref parent) {
  boost::container::static_vector<BvhChild, Bvh::kMaxWidth> children;
  const auto add_sphere = [&](Ref ref) {
    children.push_back({bounds_of(geometry.records, ref), ref});
  };
  std::size_t index = parent >> kKindBits;
  if ((parent & kKindMask) == kSphereLeafKind) {
    do {
      add_sphere(index << kKindBits | kSphereKind);
    } while (geometry.records[index++].w > 0);
    return children;
  }
  for (int child = 0; child < width; ++child) {
    const auto array = [&](int number) {
      return geometry.bvh->nodes[(index * Bvh::kNodeArrays + number) * width + child];
    };
    const auto ref = std::bit_cast<Ref>(array(Bvh::kBoxPlanes));
    if ((ref & kKindMask) == kSphereKind) {
      add_sphere(ref);
    } else if (ref != kNoRef) {
      children.push_back({{{array(0), array(2), array(4)}, {array(1), array(3), array(5)}}, ref});
    }
  }
  return children;
}

std::vector<Ref> shapes_in(const Geometry& geometry, int width) {
  std::vector<Ref> shapes;
  std::vector<Ref> parents(geometry.bvh->nodes.empty() ? 0 : 1, kRootNode);
  while (!parents.empty()) {
    const auto children = children_of(geometry, width, parents.back());
    parents.pop_back();
    for (const BvhChild& child : children)
      (has_children(child.ref) ? parents : shapes).push_back(child.ref);
  }
  // A shape that was split is a child of several nodes.
  std::ranges::sort(shapes);
  shapes.erase(std::unique(shapes.begin(), shapes.end()), shapes.end());
  return shapes;
}

}  // namespace mpitrace
