#pragma once

#include <tuple>
#include <utility>

#include "worker/kernel/clipping.h"
#include "worker/kernel/shapes/cone.h"
#include "worker/kernel/shapes/cuboid.h"
#include "worker/kernel/shapes/cylinder.h"
#include "worker/kernel/shapes/disc.h"
#include "worker/kernel/shapes/ellipsoid.h"
#include "worker/kernel/shapes/infinite_cylinder.h"
#include "worker/kernel/shapes/mesh_triangle.h"
#include "worker/kernel/shapes/plane.h"
#include "worker/kernel/shapes/polygon.h"
#include "worker/kernel/shapes/sheared_cone.h"
#include "worker/kernel/shapes/sphere.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A shape's kind is its position in this list, counted from 1.
using ShapeKinds =
    std::tuple<SphereShape, MeshTriangleShape, PolygonShape<3>, PolygonShape<4>, CylinderShape,
               CuboidShape, ShearedConeShape, ConeShape, EllipsoidShape, DiscShape, PlaneShape,
               LooseSphereShape, InfiniteCylinderShape>;

inline constexpr Ref kLastKind = std::tuple_size_v<ShapeKinds>;
static_assert(kLastKind < kSphereLeafKind);

template <Ref kKind>
using ShapeOfKind = std::tuple_element_t<kKind - 1, ShapeKinds>;
static_assert(std::is_same_v<ShapeOfKind<kSphereKind>, SphereShape>);
static_assert(std::is_same_v<ShapeOfKind<kMeshTriangleKind>, MeshTriangleShape>);
static_assert(std::is_same_v<ShapeOfKind<kLooseSphereKind>, LooseSphereShape>);
static_assert(ShapeOfKind<kFirstLooseKind - 1>::kBounded &&
              !ShapeOfKind<kFirstLooseKind>::kBounded);

template <class Shape, Ref kFirst = 1>
constexpr Ref kind_of() {
  if constexpr (std::is_same_v<Shape, ShapeOfKind<kFirst>>) {
    return kFirst;
  } else {
    return kind_of<Shape, kFirst + 1>();
  }
}

// Calls visit(shape) with the struct of that kind.
template <Ref kFirst = 1, class Visit>
HWY_INLINE void visit_kind(Ref kind, const Visit& visit) {
  if constexpr (kFirst < kLastKind) {
    if (kind != kFirst) return visit_kind<kFirst + 1>(kind, visit);
  }
  visit(ShapeOfKind<kFirst>());
}

// Calls use(shape, records, lanes) for each kind among the chosen lanes' shapes. Other lanes of the
// records repeat one of those shapes.
template <class Use>
HWY_INLINE void for_each_kind(const Geometry& geometry, const Uint& refs, Mask chosen,
                              const Use& use) {
  const Uint kinds = refs & kKindMask;
  while (any(chosen)) {
    const Ref kind = first_of(refs, chosen) & kKindMask;
    const Mask same = chosen & equal(kinds, kind);
    chosen = and_not(chosen, same);
    with_records(
        geometry.table_of(kind), refs, same, [&](const auto& record) MPITRACE_INLINE_LAMBDA {
          visit_kind(kind, [&](auto shape) MPITRACE_INLINE_LAMBDA { use(shape, record, same); });
        });
  }
}

template <class Shape, class Record>
HWY_INLINE Vec4fLanes appearance_of(const Record& record) {
  if constexpr (std::is_same_v<Shape, SphereShape>) {
    return record.sphere_appearance().field(0);
  } else {
    return record.appearance().field(0);
  }
}

template <class Shape, class Record>
HWY_INLINE Surface surface_of(const Record& record, const Rays& rays, const Float3& point) {
  if constexpr (std::is_same_v<Shape, CuboidShape>) {
    return Shape::surface(record, rays);
  } else {
    return Shape::surface(record, point);
  }
}

// Some shapes' tests take the rays' RayShear, which is worth reusing from shape to shape.
template <class Shape>
concept NeedsRayShear = requires(const SharedRecord& record, const Rays& rays,
                                 const RayShear& shear) {
  Shape::intersect(record, rays, shear);
};

template <Query kQuery, class Shape, class Record>
HWY_INLINE Hit intersect_unclipped(const Geometry& geometry, const Record& record, const Rays& rays,
                                   const RayShear& shear) {
  Hit hit = no_hit();
  if constexpr (NeedsRayShear<Shape>) {
    hit = Shape::template intersect<kQuery == Query::kEveryHit>(record, rays, shear);
  } else {
    hit = Shape::intersect(record, rays);
  }
  if constexpr (std::is_same_v<Shape, MeshTriangleShape>) {
    if (geometry.has_single_sided && any(hit.lanes))
      hit.lanes = Shape::cull(record, rays, hit.lanes,
                              kQuery != Query::kClosestHit || geometry.traces_shadows);
  }
  return hit;
}

// This is kept out of line, since it would slow the traversals even in scenes without clip planes.
template <Query kQuery, class Shape, class Record>
HWY_NOINLINE Hit intersect_clipped(const Geometry& geometry, const Record& record,
                                   const Rays& rays) {
  const Hit hit = intersect_unclipped<kQuery, Shape>(geometry, record, rays, RayShear(rays));
  return any(hit.lanes) ? clip(geometry, as_bits(appearance_of<Shape>(record).w), rays, hit) : hit;
}

template <Query kQuery, class Shape, class Record>
HWY_INLINE Hit intersect(const Geometry& geometry, const Record& record, const Rays& rays,
                         const RayShear& shear) {
  if (geometry.clip_planes != nullptr) [[unlikely]]
    return intersect_clipped<kQuery, Shape>(geometry, Record(record), Rays(rays));
  return intersect_unclipped<kQuery, Shape>(geometry, record, rays, shear);
}

// Computes the RayShear on the spot, for a caller that would not reuse it.
template <Query kQuery, class Shape, class Record>
HWY_INLINE Hit intersect_once(const Geometry& geometry, const Record& record, const Rays& rays) {
  return intersect<kQuery, Shape>(geometry, record, rays, RayShear(rays));
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
