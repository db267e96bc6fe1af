#pragma once

#include "worker/kernel/shapes/ray_shear.h"
#include "worker/kernel/shapes/shape.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A triangle or a quad, with the watertight test of Woop, Benthin and Wald (see RayShear). A
// triangle does not use corner 3.
//
//   field  x, y, z      w
//   0      unit normal  plane's offset
//   1      corner 0     corner 3's x
//   2      corner 1     corner 3's y
//   3      corner 2     corner 3's z
//
// With kIndexed, the corners are found as in a MeshTriangleShape instead.
template <std::size_t N, bool kIndexed = false>
struct PolygonShape : FlatShape {
  using Source = Polygon<N>;

  static std::array<Vec4f, 4> pack(const Source& polygon, const KernelSpace& space) {
    const auto& corners = polygon.corners;
    const Vec3 last = space.point(corners[N - 1]);
    return {space.plane(unit(polygon.area_vector()), corners[0]),
            make_vec4f(space.point(corners[0]), last.x),
            make_vec4f(space.point(corners[1]), last.y),
            make_vec4f(space.point(corners[2]), last.z)};
  }

  static Source unpack(const Vec4f* /*table*/, const Vec4f* record) {
    Source polygon;
    polygon.corners[N - 1] = {record[1].w, record[2].w, record[3].w};
    for (int i = 0; i < 3; ++i) polygon.corners[i] = xyz_of(record[i + 1]);
    return polygon;
  }

  static Hull hull(const Source& polygon) {
    return {{polygon.corners.begin(), polygon.corners.end()}};
  }

  // Rounding can turn an edge function to zero but never reverse its sign, and zero counts as
  // inside. With kFillRule, it does so for only one of the polygons that share the edge.
  template <bool kFillRule = false, class Record>
  HWY_INLINE static Hit intersect(const Record& record, const Rays& rays, const RayShear& shear) {
    const std::array<RayShear::Point, N> points = project_corners(record, shear);
    std::array<Float, N> edges;
    for (std::size_t i = 0; i < N; ++i) {
      const RayShear::Point& next = points[(i + 1) % N];
      edges[i] = points[i].x * next.y - points[i].y * next.x;
    }
    Float least = edges[0];
    Float most = edges[0];
    for (std::size_t i = 1; i < N; ++i) {
      least = min(least, edges[i]);
      most = max(most, edges[i]);
    }
    Mask inside = (least >= 0.0F) | (most <= 0.0F);
    if (!any(inside)) return no_hit();

    // The plane gives the distance, since its error does not grow with the polygon's size.
    const auto [normal, offset] = record.field(0);
    const Float cosine = dot(normal, rays.direction);
    Float distance = (offset - dot(normal, rays.origin)) / cosine;
    // A hit needs more checks if the polygon is nearly edge-on, or if an edge function is zero.
    const Mask edge_on = abs(cosine) < kEdgeOnCosine;
    const Mask doubtful = inside & (edge_on | equal(least, 0.0F) | equal(most, 0.0F));
    if (any(doubtful)) {
      const std::array<Float3, N> corners = read_corners(record);
      inside = and_not(inside, doubtful & (outside_extent(points) | equal(least, most)));
      if constexpr (kFillRule)
        inside = and_not(inside, on_unowned_edge(points, edges, least + most));
      const Float clamped =
          clamp_to_depths(clamp_to_edges(distance, corners, normal, rays), corners, rays, shear);
      distance = select(edge_on & (distance > 0.0F), clamped, distance);
    }
    return {inside & (distance > 0.0F), distance};
  }

 protected:
  template <class Record>
  HWY_INLINE static std::array<Float3, N> read_corners(const Record& record) {
    if constexpr (kIndexed && N == 3) {
      const auto [first, second, third] = record.vertices();
      return {first.field(0).xyz, second.field(0).xyz, third.field(0).xyz};
    }
    const Vec4fLanes a = record.field(1);
    const Vec4fLanes b = record.field(2);
    const Vec4fLanes c = record.field(3);
    if constexpr (N == 3) {
      return {a.xyz, b.xyz, c.xyz};
    } else {
      return {a.xyz, b.xyz, c.xyz, Float3{a.w, b.w, c.w}};
    }
  }

 private:
  static constexpr float kEdgeOnCosine = 0x1p-5F;

  template <class Record>
  HWY_INLINE static std::array<RayShear::Point, N> project_corners(const Record& record,
                                                                   const RayShear& shear) {
    std::array<RayShear::Point, N> points;
    if constexpr (std::is_same_v<Record, SharedRecord>) {
      if (shear.shares_axis()) {
        for (int i = 0; i < 3; ++i) {
          points[i] =
              shear.shared<1>(kIndexed ? record.vertices()[i].values(0) : record.values(i + 1));
        }
        if constexpr (N == 4) points[3] = shear.shared<4>(record.values(1) + 3);
        return points;
      }
    }
    const std::array<Float3, N> corners = read_corners(record);
    for (std::size_t i = 0; i < N; ++i) points[i] = shear(corners[i]);
    return points;
  }

  // Returns the lanes whose rays miss the projected corners' bounding box. Edge functions can also
  // be zero for a sliver that merely points at the ray.
  HWY_INLINE static Mask outside_extent(const std::array<RayShear::Point, N>& points) {
    RayShear::Point low = points[0];
    RayShear::Point high = points[0];
    for (const RayShear::Point& point : points) {
      low = {min(low.x, point.x), min(low.y, point.y)};
      high = {max(high.x, point.x), max(high.y, point.y)};
    }
    return (max(low.x, low.y) > 0.0F) | (min(high.x, high.y) < 0.0F);
  }

  // Applies a rasterizer's top-left rule: a ray on an edge counts as moved a little along x, and
  // far less along y. `winding` has the sign of the edge functions that are not zero.
  HWY_INLINE static Mask on_unowned_edge(const std::array<RayShear::Point, N>& points,
                                         const std::array<Float, N>& edges, Float winding) {
    Mask unowned = no_lanes();
    for (std::size_t i = 0; i < N; ++i) {
      const RayShear::Point& next = points[(i + 1) % N];
      const Float moved =
          select(equal(points[i].y, next.y), next.x - points[i].x, points[i].y - next.y);
      unowned = unowned | (equal(edges[i], 0.0F) & (select(winding < 0.0F, -moved, moved) < 0.0F));
    }
    return unowned;
  }

  // For a polygon seen edge-on, the distance to its plane has a large error. This function and the
  // next clamp the hit to the polygon, and leave a hit that is already on it unchanged.
  HWY_INLINE static Float clamp_to_edges(Float distance, const std::array<Float3, N>& corners,
                                         const Float3& normal, const Rays& rays) {
    constexpr float kSlack = 0x1p-21F;
    const Float slack = (max(max(max_abs(corners[0]), max_abs(corners[1])), max_abs(corners[2])) +
                         max_abs(rays.origin)) *
                        kSlack;
    for (std::size_t i = 0; i < N; ++i) {
      const Float3 inward = cross(normal, corners[(i + 1) % N] - corners[i]);
      const Float rate = dot(inward, rays.direction);
      const Float bound = (dot(inward, corners[i] - rays.origin) - slack * max_abs(inward)) / rate;
      distance = select(rate > 0.0F, max(bound, distance),
                        select(rate < 0.0F, min(bound, distance), distance));
    }
    return distance;
  }
  HWY_INLINE static Float clamp_to_depths(Float distance, const std::array<Float3, N>& corners,
                                          const Rays& rays, const RayShear& shear) {
    const Float inv_depth = 1.0F / shear.depth(rays.direction);
    Float nearest = kFarT;
    Float farthest = -kFarT;
    for (const Float3& corner : corners) {
      const Float reached = shear.depth(corner - rays.origin) * inv_depth;
      nearest = min(nearest, reached);
      farthest = max(farthest, reached);
    }
    return min(max(distance, nearest), farthest);
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
