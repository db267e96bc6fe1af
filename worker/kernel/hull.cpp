#include "worker/kernel/hull.h"

#include <algorithm>

namespace mpitrace {
namespace {

constexpr int kMaxSplitDepth = 3;
// A split must save these fractions of a typical box's area, and of the split box's own area. The
// typical box is the one at the 75th percentile by area.
constexpr float kMinGain = 0.05F;
constexpr float kMinOwnGain = 0.2F;

PrimRef prim_within(const PrimRef& whole, const Hull& part) {
  const auto point = [](BoxCorner corner) { return Vec3{corner[0], corner[1], corner[2]}; };
  const Box box = part.box();
  return {{max(box.low, point(whole.box().low)), min(box.high, point(whole.box().high))},
          whole.ref()};
}

void split(const PrimRef& prim, const Hull& hull, int levels, float min_gain,
           UninitializedVector<PrimRef>& out) {
  const float area = prim.box().half_area();
  if (levels == 0 || hull.corners.size() < 2 || area < min_gain) return out.push_back(prim);
  const Box box = hull.box();
  const Vec3 size = box.size();
  const Vec3 axis = size.x == max_abs(size)   ? Vec3{1, 0, 0}
                    : size.y == max_abs(size) ? Vec3{0, 1, 0}
                                              : Vec3{0, 0, 1};
  const Hull upper = hull.cut(axis, dot(axis, box.centre()));
  const Hull lower = hull.cut(-axis, -dot(axis, box.centre()));
  if (upper.corners.empty() || lower.corners.empty()) return out.push_back(prim);
  const PrimRef upper_prim = prim_within(prim, upper);
  const PrimRef lower_prim = prim_within(prim, lower);
  const float gain = area - upper_prim.box().half_area() - lower_prim.box().half_area();
  if (!(gain > std::max(min_gain, area * kMinOwnGain))) return out.push_back(prim);
  split(upper_prim, upper, levels - 1, min_gain, out);
  split(lower_prim, lower, levels - 1, min_gain, out);
}

}  // namespace

Box Hull::box() const {
  Box box{corners[0], corners[0]};
  for (const Vec3& corner : corners) box = merge(box, {corner, corner});
  const Vec3 margin{radius, radius, radius};
  return {box.low - margin, box.high + margin};
}

Hull Hull::cut(Vec3 normal, double offset) const {
  Hull part{{}, radius};
  const std::size_t count = corners.size();
  for (std::size_t i = 0; i < count; ++i) {
    // Only rounding in a polygon with no area can make so many corners.
    if (part.corners.size() + 2 > Corners::static_capacity) return *this;
    const Vec3 from = corners[i];
    const Vec3 to = corners[i + 1 == count ? 0 : i + 1];
    const double from_height = dot(normal, from) - offset;
    const double to_height = dot(normal, to) - offset;
    if (from_height >= 0) part.corners.push_back(from);
    // A segment has one edge, which must not be cut again on the way back.
    const bool is_edge = count > 2 || i == 0;
    if (is_edge && from_height * to_height < 0) {
      part.corners.push_back(from + (to - from) * (from_height / (from_height - to_height)));
    }
  }
  return part;
}

ShapeHull::ShapeHull(Hull in_scene, const KernelSpace& space, Ref shape_ref)
    : hull(std::move(in_scene)), ref(shape_ref) {
  for (Vec3& corner : hull.corners) corner = space.point(corner);
  hull.radius *= space.scale;
  const Box box = hull.box();
  const double padding = kBoxPadding * std::max(max_abs(box.low), max_abs(box.high));
  hull.radius += padding;
  centre = box.centre();
  bounding_radius = length(box.size()) / 2 + padding;
}

UninitializedVector<PrimRef> presplit_prims(std::span<const PrimRef> prims,
                                            std::span<const ShapeHull> hulls) {
  if (prims.empty()) return {};
  std::vector<float> areas(prims.size());
  std::ranges::transform(prims, areas.begin(),
                         [](const PrimRef& prim) { return prim.box().half_area(); });
  const auto typical = areas.begin() + std::ssize(areas) * 3 / 4;
  std::nth_element(areas.begin(), typical, areas.end());

  UninitializedVector<PrimRef> split_prims;
  for (std::size_t i = 0; i < prims.size(); ++i) {
    split(prims[i], hulls[i].hull, kMaxSplitDepth, *typical * kMinGain, split_prims);
  }
  return split_prims;
}

}  // namespace mpitrace
