#pragma once

#include "worker/shade/hit_geometries.h"
#include "worker/shade/image_maps.h"

// Applies checkers and image maps to hits.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A group's hits, in the spaces of their shapes.
struct LocalHits {
  const HitGeometries& geometries;
  const Uint& refs;
  const Float3& point;
  // A unit of length in kernel space is as long as this direction is here.
  const Float3& direction;
};

// Returns the diameters of the ellipse in which a cone of `width` meets the surface.
HWY_INLINE std::array<Float3, 2> footprint_of(const Float3& direction, const Float3& normal,
                                              Float width) {
  const Float3 across = perpendicular_to_both(direction, normal);
  const Float squared_scale = dot(direction, direction);
  const Float scale = sqrt(squared_scale);
  return {across * (width * scale),
          cross(across, normal) *
              (width * squared_scale / max(abs(dot(direction, normal)), scale * 1e-4F))};
}

// Reads the given lanes' shapes. With a `cone_width` of null, their images will not be filtered.
HWY_NOINLINE inline void read_surface(const SceneInView& built, const LocalHits& hits,
                                      const HitShapes& shapes, const Float* cone_width, Mask lanes,
                                      MappedSurface& surface) {
  UvMappings mappings;
  surface.extras = no_extras();
  hits.geometries.for_each(
      built, lanes, [&](const Geometry& geometry, int, Mask same) MPITRACE_INLINE_LAMBDA {
        mappings.read(geometry, hits.refs, same, hits.point);
        read_extras(geometry, hits.refs, same, shapes, hits.point, surface.extras);
      });
  surface.uv = surface_uv(mappings, shapes, hits.point);
  surface.footprint = cone_width == nullptr
                          ? std::array{all3(0.0F), all3(0.0F)}
                          : footprint_of(hits.direction, shapes.surface.normal, *cone_width);
}

// Calls use(MaterialMaps) for each material among the lanes.
template <class Use>
HWY_INLINE void for_each_material(const SceneInView& built, const HitShapes& shapes,
                                  const MappedSurface& surface, Mask lanes, const Use& use) {
  const Uint materials = as_bits(shapes.appearance.w) & kMaterialMask;
  while (any(lanes)) {
    const std::uint32_t material = first_of(materials, lanes);
    const Mask same = lanes & equal(materials, material);
    lanes = and_not(lanes, same);
    MaterialMaps maps(built, built.mapped_materials[material], surface, same);
    use(maps);
  }
}

// Changes the hits' colours and shading normals, and sets the factors of their other maps.
inline void apply_patterns(const SceneInView& built, const LocalHits& hits,
                           const AnyRecords& extended, const Float& cone_width, Mask lanes,
                           HitShapes& shapes, MapFactors& factors) {
  const Vec4fLanes uv_scale = extended.field(kUvScaleField);
  const Mask patterned = lanes & (uv_scale.w > 0.0F);
  if (!any(patterned)) return;
  MappedSurface surface;
  read_surface(built, hits, shapes, built.features.ray_cones ? &cone_width : nullptr, patterned,
               surface);

  const Vec4fLanes checker = extended.field(kCheckerField);
  const Float2 at{surface.uv.at.x * uv_scale.xyz.x, surface.uv.at.y * uv_scale.xyz.y};
  const Mask odd_square = (fraction(at.x) - 0.5F) * (fraction(at.y) - 0.5F) < 0.0F;
  Float3& colour = shapes.appearance.xyz;
  colour = select(patterned & (checker.w > 0.0F) & odd_square, checker.xyz, colour);
  if (built.mapped_materials.empty()) return;
  for_each_material(built, shapes, surface, patterned,
                    [&](MaterialMaps& maps)
                        MPITRACE_INLINE_LAMBDA { maps.apply(shapes, factors); });
}

// Sets the factors that decide whether a ray passes the surface. They are not filtered, so that a
// cut-out has one shape for all rays.
inline void find_shadow_factors(const SceneInView& built, const LocalHits& hits,
                                const AnyRecords& extended, Mask lanes, const HitShapes& shapes,
                                MapFactors& factors) {
  const Mask patterned = lanes & (extended.field(kMirrorField).w > 0.0F);
  if (!any(patterned)) return;
  MappedSurface surface;
  read_surface(built, hits, shapes, nullptr, patterned, surface);
  for_each_material(built, shapes, surface, patterned,
                    [&](MaterialMaps& maps)
                        MPITRACE_INLINE_LAMBDA { maps.evaluate_for_shadows(factors); });
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
