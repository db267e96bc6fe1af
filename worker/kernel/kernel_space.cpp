#include "worker/kernel/kernel_space.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "common/scene/bounds.h"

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

  template <class Shape>
  double empty_depth(const Shape& shape) const {
    const Box box = bounds(shape);
    const Sphere around{box.centre(), length(box.size()) / 2};
    return length(around.centre - camera_.eye) <= around.radius ? 0 : empty_depth(around);
  }

 private:
  Camera camera_;
  std::array<Vec3, 4> corners_;
  double slope_ = 0;
};

// Returns how far along the camera's axis to put the kernel's origin. At the eye, rounding errors
// are far smaller than a pixel, so the origin moves up to the scene only for a very long lens.
double choose_origin_depth(const Scene& scene, const Camera& camera, Resolution size) {
  constexpr double kLongLensSlope = 1.0 / 32;
  const ViewCone view(camera, size);
  if (!scene.instances.empty() || view.slope() > kLongLensSlope) return 0;
  double depth = kInfiniteDepth;
  scene.for_each(
      [&](const auto& shape, auto&&...) { depth = std::min(depth, view.empty_depth(shape)); });
  return depth == kInfiniteDepth ? 0 : depth * (1 - view.slope());
}

// Returns, in ascending order, the largest coordinate relative to `origin` of each of a sample of
// the bounded shapes and instances.
std::vector<double> sample_extents(const Scene& scene, Vec3 origin) {
  constexpr std::size_t kSamplesPerType = 256;
  std::vector<double> extents;
  const auto sample = [&](const auto& list, const auto& box_of) {
    for (std::size_t i = 0; i < list.size(); i += list.size() / kSamplesPerType + 1) {
      const Box box = box_of(list[i]);
      const double extent = std::max(max_abs(box.low - origin), max_abs(box.high - origin));
      if (extent > 0) extents.push_back(extent);
    }
  };
  scene.for_each([&]<class Shape>(const Shape& shape, ShapeId id, const Appearance&) {
    if constexpr (Bounded<Shape>) {
      if (id % (scene.count() / kSamplesPerType + 1) == 0)
        sample(std::array{shape}, [](const Shape& each) { return bounds(each); });
    }
  });
  sample(scene.instances,
         [&](const Instance& each) { return bounds(scene.meshes[each.mesh].box, each.map); });
  std::ranges::sort(extents);
  return extents;
}

double farthest_plane(const Scene& scene, Vec3 origin) {
  double farthest = 0;
  for (const Plane& plane : scene.all<Plane>()) {
    farthest = std::max(farthest, std::abs(dot(plane.point - origin, plane.normal)));
  }
  return farthest;
}

}  // namespace

Vec4f KernelSpace::plane(Vec3 unit_normal, Vec3 point_in_scene) const {
  // A plane that the file puts through the eye must pass through it exactly, or half the view would
  // see the plane.
  constexpr double kRounding = 0x1p-50;
  const double offset = dot(unit_normal, point_in_scene - origin);
  const bool through_origin =
      std::abs(offset) <= kRounding * (max_abs(point_in_scene) + max_abs(origin));
  return make_vec4f(unit_normal, through_origin ? 0 : offset * scale);
}

std::array<Vec4f, 3> KernelSpace::to_object(const Affine& object_to_scene) const {
  return pack_affine(inverse({object_to_scene.x * scale, object_to_scene.y * scale,
                              object_to_scene.z * scale, point(object_to_scene.origin)}));
}

std::array<Vec4f, 3> pack_affine(const Affine& map) {
  return {make_vec4f(map.row(0), map.origin.x), make_vec4f(map.row(1), map.origin.y),
          make_vec4f(map.row(2), map.origin.z)};
}

KernelSpace choose_space(const Scene& scene, const Camera& camera, Resolution size,
                         bool fixed_eye) {
  KernelSpace space;
  if (fixed_eye) space.origin_depth = choose_origin_depth(scene, camera, size);
  space.origin = camera.eye + camera.forward * space.origin_depth;
  space.start_depth = space.origin_depth;

  const std::vector<double> extents = sample_extents(scene, space.origin);
  // The scale brings the median extent to between 1 and 2. A power of two adds no rounding error.
  const double typical =
      extents.empty() ? farthest_plane(scene, space.origin) : extents[extents.size() / 2];
  if (typical > 0) space.scale = std::ldexp(1, -std::ilogb(typical));
  // Eye rays start a little way out, so that an eye on a curved surface does not see that surface.
  constexpr double kFirstStep = 0x1p-18;
  if (!extents.empty() && space.origin_depth == 0) space.start_depth = extents[0] * kFirstStep;
  space.start_depth = std::max(space.start_depth, camera.near);
  return space;
}

}  // namespace mpitrace
