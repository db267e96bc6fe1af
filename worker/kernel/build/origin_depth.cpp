#include "worker/kernel/build/origin_depth.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "worker/kernel/build/unpack_shapes.h"

namespace mpitrace {
namespace {

constexpr double kInfiniteDepth = std::numeric_limits<double>::infinity();

// A cone around a narrow view. empty_depth() returns a depth before which the view cannot reach the
// given shape.
class ViewCone {
 public:
  ViewCone(const Camera& camera, Resolution size) : camera_(camera) {
    const double right = size.width;
    const double bottom = size.height;
    corners_ = {camera.toward_pixel(-1, -1), camera.toward_pixel(right, -1),
                camera.toward_pixel(-1, bottom), camera.toward_pixel(right, bottom)};
    for (const Vec3& corner : corners_) slope_ = std::max(slope_, length(corner - camera.forward));
  }

  // Returns the cone's radius at depth 1.
  double slope() const { return slope_; }

  double empty_depth(const Plane& plane) const {
    double depth = kInfiniteDepth;
    for (const Vec3& corner : corners_) {
      const double corner_depth =
          dot(plane.point - camera_.eye, plane.normal) / dot(corner, plane.normal);
      if (corner_depth > 0) depth = std::min(depth, corner_depth);
    }
    return depth;
  }

  double empty_depth(const Sphere& sphere) const {
    // If the eye is inside the sphere, the cone touches it from within: the radius is negated, and
    // the far root is taken.
    const bool inside = length(sphere.centre - camera_.eye) < sphere.radius;
    const double radius = inside ? -sphere.radius : sphere.radius;
    const Vec3 to_centre = sphere.centre - camera_.eye;
    const double along = dot(to_centre, camera_.forward);
    const double across = length(cross(to_centre, camera_.forward));
    // Solves |to_centre - depth * forward| = |radius + slope * depth|.
    const double narrowing = 1 - slope_ * slope_;
    const double reach = radius + slope_ * along;
    const double discriminant = reach * reach - narrowing * across * across;
    if (discriminant < 0) return inside ? 0 : kInfiniteDepth;
    const double root = inside ? std::sqrt(discriminant) : -std::sqrt(discriminant);
    const double depth = (along + radius * slope_ + root) / narrowing;
    if (depth < 0) return inside ? 0 : kInfiniteDepth;
    return depth;
  }

  static double empty_depth(const InfiniteCylinder& /*cylinder*/) { return 0; }

  // Lowers `depth` to the least for the geometry's shapes. The result does not depend on the tree.
  void approach(const Geometry& geometry, int node_width, double& depth) const {
    for (const Ref shape : geometry.unbounded)
      depth =
          std::min(depth, empty_depth(geometry.space, {bounds_of(geometry.records, shape), shape}));
    if (!geometry.bvh->nodes.empty()) descend(geometry, node_width, kRootNode, depth);
  }

 private:
  // A shape counts as the sphere around its box. Twice that of a node holds all those below it.
  double empty_depth(const KernelSpace& space, const BvhChild& child) const {
    const Sphere around{space.to_scene().point(child.box.centre()),
                        length(child.box.size()) / space.scale / (has_children(child.ref) ? 1 : 2)};
    return length(around.centre - camera_.eye) <= around.radius ? 0 : empty_depth(around);
  }

  void descend(const Geometry& geometry, int node_width, Ref parent, double& depth) const {
    boost::container::static_vector<std::pair<double, Ref>, Bvh::kMaxWidth> children;
    for (const BvhChild& child : children_of(geometry, node_width, parent))
      children.emplace_back(empty_depth(geometry.space, child), child.ref);
    std::ranges::sort(children);
    for (const auto& [child_depth, ref] : children) {
      if (child_depth >= depth) return;
      has_children(ref) ? descend(geometry, node_width, ref, depth) : void(depth = child_depth);
    }
  }

  Camera camera_;
  std::array<Vec3, 4> corners_;
  double slope_ = 0;
};

}  // namespace

double choose_origin_depth(const Camera& camera, Resolution size, std::span<const Geometry> bounded,
                           int node_width, std::span<const LooseShape> loose) {
  constexpr double kLongLensSlope = 1.0 / 32;
  const ViewCone view(camera, size);
  if (!camera.is_pinhole() || view.slope() > kLongLensSlope) return 0;
  double depth = kInfiniteDepth;
  for (const LooseShape& each : loose)
    std::visit([&](const auto& shape) { depth = std::min(depth, view.empty_depth(shape)); },
               each.shape);
  for (const Geometry& geometry : bounded) view.approach(geometry, node_width, depth);
  return depth == kInfiniteDepth ? 0 : depth * (1 - view.slope());
}

}  // namespace mpitrace
