#pragma once

#include "common/scene/uv_mapping.h"
#include "worker/shade/hit_geometries.h"
#include "worker/shade/images.h"
#include "worker/shade/surface_hits.h"

// Evaluates checkers, image textures and bump maps at hit points.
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
    const auto merged = [&](const Vec4fLanes& row, const Vec4fLanes& old) MPITRACE_INLINE_LAMBDA {
      return Vec4fLanes{select(lanes, row.xyz, old.xyz), select(lanes, row.w, old.w)};
    };
    space = {merged(map.x, space.x), merged(map.y, space.y), merged(map.z, space.z)};
    wrap = select(lanes, new_wrap, wrap);
  }
};

// The UV coordinates of hit points, and the directions, of any length, in which u and v increase.
struct SurfaceUv {
  Float2 at;
  Float3 along_u;
  Float3 along_v;

  HWY_INLINE SurfaceUv(const UvMappings& mappings, const HitShapes& shapes, const Float3& point) {
    const auto& [space, wrap] = mappings;
    const Float3 local = space.point(point);
    const Mask spherical = equal(wrap, static_cast<std::uint32_t>(UvMapping::Wrap::kSpherical));
    const Mask cylindrical = equal(wrap, static_cast<std::uint32_t>(UvMapping::Wrap::kCylindrical));
    at = {local.x, local.y};
    along_u = space.x.xyz;
    along_v = space.y.xyz;
    if (!any(spherical | cylindrical)) return;

    // A cylinder's end caps are mapped flat, and only its side is wrapped.
    const Mask cap = cylindrical & (abs(dot(shapes.surface.normal, unit(space.y.xyz))) > 0.9999F);
    const Mask wrapped = and_not(spherical | cylindrical, cap);
    const Float2 angles = spherical_uv(local);
    at = {select(wrapped, angles.x, select(cap, 0.5F + 0.5F * local.x, local.x)),
          select(spherical, angles.y, select(cap, 0.5F + 0.5F * local.z, local.y))};
    along_u = select(wrapped, space.normal_to_world({-local.z, 0.0F, local.x}), along_u);
    along_v = select(cap, space.z.xyz, along_v);
  }
};

// Returns the unit tangent that is nearest to `direction`, or zero if `direction` is along
// `normal`.
HWY_INLINE Float3 unit_tangent(const Float3& direction, const Float3& normal) {
  const Float3 tangent = direction - normal * dot(direction, normal);
  return select(dot(tangent, tangent) > 1e-30F, unit(tangent), all3(0.0F));
}

// Returns the normal perturbed by Blinn's bump mapping. The slopes are central differences of the
// mean of r, g and b. `uv_scale.z` is the bump height.
HWY_INLINE Float3 bump_normal(const Float3& normal, const SurfaceUv& uv, const Float2& at,
                              const ImageLanes& heights, const Float3& uv_scale) {
  const auto slope = [&](Float du, Float dv, Float per_step) MPITRACE_INLINE_LAMBDA {
    const Float3 rise = heights.at(at.x + du, at.y + dv) - heights.at(at.x - du, at.y - dv);
    // The 6 divides by three channels, and by the two texels between the samples.
    return (rise.x + rise.y + rise.z) * per_step * (uv_scale.z * (1 / 6.0F));
  };
  const Float slope_u = slope(1.0F / heights.width(), 0.0F, copy_sign(heights.width(), uv_scale.x));
  const Float slope_v = slope(0.0F, 1.0F / heights.height(), heights.height());
  return unit(normal - unit_tangent(uv.along_u, normal) * slope_u -
              unit_tangent(uv.along_v, normal) * slope_v);
}

// Applies checkers and textures to the hit's colour, and bump maps to its shading normal.
inline void apply_patterns(const SceneInView& built, const HitGeometries& geometries,
                           const Uint& shape_refs, const AnyRecords& extended, Mask lanes,
                           const Float3& point, HitShapes& shapes) {
  const Vec4fLanes uv_scale = extended.field(kUvScaleField);
  const Mask patterned = lanes & (uv_scale.w > 0.0F);
  if (!any(patterned)) return;
  UvMappings mappings;
  geometries.for_each(built, patterned,
                      [&](const Geometry& geometry, int, Mask same) MPITRACE_INLINE_LAMBDA {
                        mappings.read(geometry, shape_refs, same, point);
                      });
  const SurfaceUv uv(mappings, shapes, point);
  Float3& colour = shapes.appearance.xyz;
  const Float2 at{uv.at.x * uv_scale.xyz.x, uv.at.y * uv_scale.xyz.y};

  const Vec4fLanes checker = extended.field(kCheckerField);
  const Mask odd_square = (fraction(at.x) - 0.5F) * (fraction(at.y) - 0.5F) < 0.0F;
  colour = select(patterned & (checker.w > 0.0F) & odd_square, checker.xyz, colour);

  const ImageLanes texture(built.texels.data(), extended.field(kTextureField));
  if (const Mask textured = patterned & texture.present(); any(textured)) {
    colour = select(textured, colour * texture.at(at.x, at.y), colour);
  }
  const ImageLanes heights(built.texels.data(), extended.field(kBumpField));
  if (const Mask bumpy = patterned & heights.present(); any(bumpy)) {
    shapes.shading_normal =
        select(bumpy, bump_normal(shapes.shading_normal, uv, at, heights, uv_scale.xyz),
               shapes.shading_normal);
  }
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
