#pragma once

#include <span>
#include <variant>
#include <vector>

#include "common/scene/shape_blocks.h"
#include "worker/kernel/build/viewpoints.h"
#include "worker/kernel/geometry.h"

namespace mpitrace {

// A shape that reaches so far that no one kernel space suits all views of it: a plane, an infinite
// cylinder, or a sphere that dwarfs the other shapes or an eye's height above it. It is kept in
// doubles, and packed for each view.
struct LooseShape {
  std::variant<Plane, Sphere, InfiniteCylinder> shape;
  Appearance appearance;
  ShapeId id = 0;

  // Returns the distance from the point to the shape's surface.
  double distance_from(Vec3 point) const;
};

// Takes the loose shapes out of the blocks, and returns them in file order.
std::vector<LooseShape> take_loose_shapes(std::vector<ShapeBlock>& blocks,
                                          const Viewpoints& viewpoints, int threads);

// Appends the shape to a table, as its appearance and a record with a UV map (see geometry.h). The
// eye rays start within `reach` of the origin, in kernel space.
Ref pack_loose_shape(const LooseShape& loose, const KernelSpace& space, double reach,
                     std::vector<Vec4f>& table);

}  // namespace mpitrace
