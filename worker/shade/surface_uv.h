#pragma once

#include "common/scene/uv_mapping.h"
#include "worker/shade/images.h"
#include "worker/shade/surface_hits.h"

// Finds the texture coordinates of hit points.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A UvMapping in each lane.
struct UvMappings {
  ObjectSpace space;
  Uint wrap;

  HWY_INLINE UvMappings()
      : space({all3(0.0F), 0.0F}, {all3(0.0F), 0.0F}, {all3(0.0F), 0.0F}), wrap(0U) {}

  // Reads the given lanes' shapes, which are in `geometry`, as is `point`. Spheres and mesh
  // triangles store no mapping, since it would take more memory than they do.
  HWY_INLINE void read(const Geometry& geometry, const Uint& refs, Mask lanes,
                       const Float3& point) {
    const Uint kinds = refs & kKindMask;
    const Mask spheres = lanes & equal(kinds, kSphereKind);
    const Mask triangles = lanes & equal(kinds, kMeshTriangleKind);
    const Mask loose = and_not(lanes, kinds < kFirstLooseKind);
    if (any(spheres)) {
      const auto [centre, radius] = AnyRecords(geometry.records, refs, spheres).field(0);
      const Float scale = 1.0F / abs(radius);
      set(spheres,
          {{{scale, 0.0F, 0.0F}, -centre.x * scale},
           {{0.0F, scale, 0.0F}, -centre.y * scale},
           {{0.0F, 0.0F, scale}, -centre.z * scale}},
          static_cast<std::uint32_t>(UvMapping::Wrap::kSpherical));
    }
    if (any(triangles)) {
      const LaneRecords records(geometry.records,
                                select(triangles, refs, first_of(refs, triangles)));
      set(triangles, MeshTriangleShape::uv_map(records, point, geometry.space),
          static_cast<std::uint32_t>(UvMapping::Wrap::kFlat));
    }
    read_stored(geometry.loose_records, refs, loose);
    read_stored(geometry.records, refs, and_not(lanes, spheres | triangles | loose));
  }

 private:
  HWY_INLINE void read_stored(const Vec4f* table, const Uint& refs, Mask lanes) {
    if (!any(lanes)) return;
    const AnyRecords records(table, refs, lanes);
    set(lanes, ObjectSpace(records, kUvMapField), as_bits(records.field(kTagField).xyz.y));
  }

  HWY_INLINE void set(Mask lanes, const ObjectSpace& map, const Uint& new_wrap) {
    space = {select(lanes, map.x, space.x), select(lanes, map.y, space.y),
             select(lanes, map.z, space.z)};
    wrap = select(lanes, new_wrap, wrap);
  }
};

// The UV coordinates of hit points. The gradients hold for steps along the surface.
struct SurfaceUv {
  Float2 at;
  Float3 u_gradient;
  Float3 v_gradient;
};

HWY_INLINE SurfaceUv surface_uv(const UvMappings& mappings, const HitShapes& shapes,
                                const Float3& point) {
  const auto& [space, wrap] = mappings;
  const Float3 local = space.point(point);
  const Mask spherical = equal(wrap, static_cast<std::uint32_t>(UvMapping::Wrap::kSpherical));
  const Mask cylindrical = equal(wrap, static_cast<std::uint32_t>(UvMapping::Wrap::kCylindrical));
  if (!any(spherical | cylindrical)) return {{local.x, local.y}, space.x.xyz, space.y.xyz};

  // A cylinder's end caps are mapped flat, and only its side is wrapped.
  const Mask cap = cylindrical & (abs(dot(shapes.surface.normal, unit(space.y.xyz))) > 0.9999F);
  const Mask wrapped = and_not(spherical | cylindrical, cap);
  const Float2 angles = spherical_uv(local);
  constexpr float kInvPi = std::numbers::inv_pi_v<float>;
  const Float inv_radius = 1.0F / sqrt(max(local.x * local.x + local.z * local.z, 1e-12F));
  const Float3 around =
      space.normal_to_world({-local.z, 0.0F, local.x}) * (inv_radius * inv_radius * (kInvPi / 2));
  return {
      {select(wrapped, angles.x, select(cap, 0.5F + 0.5F * local.x, local.x)),
       select(spherical, angles.y, select(cap, 0.5F + 0.5F * local.z, local.y))},
      select(wrapped, around, space.x.xyz * select(cap, 0.5F, 1.0F)),
      select(cap, space.z.xyz * 0.5F, space.y.xyz * select(spherical, inv_radius * kInvPi, 1.0F))};
}

// Returns what a shape without VertexExtras has.
HWY_INLINE MeshTriangleShape::Extras no_extras() {
  const Vec4fLanes zero{all3(0.0F), 0.0F};
  return {zero, zero, 1.0F, zero};
}

// Reads the extras of those of the given lanes' shapes that have any. The shapes are in `geometry`,
// as is `point`.
HWY_INLINE void read_extras(const Geometry& geometry, const Uint& refs, Mask lanes,
                            const HitShapes& shapes, const Float3& point,
                            MeshTriangleShape::Extras& extras) {
  lanes = and_not(lanes, equal(as_bits(shapes.appearance.w) & kVertexExtrasBit, 0U));
  if (!any(lanes)) return;
  const MeshTriangleShape::Extras own = MeshTriangleShape::extras(
      LaneRecords(geometry.records, select(lanes, refs, first_of(refs, lanes))), point);
  extras = {select(lanes, own.u, extras.u), select(lanes, own.v, extras.v),
            select(lanes, own.alpha, extras.alpha), select(lanes, own.tangent, extras.tangent)};
}

HWY_INLINE SurfaceUv second_uv(const MeshTriangleShape::Extras& extras) {
  return {{extras.u.w, extras.v.w}, extras.u.xyz, extras.v.xyz};
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
