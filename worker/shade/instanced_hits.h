#pragma once

#include "worker/shade/extended_materials.h"

// Describes hits in scenes that have instances, extended materials or transparent shapes.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Does the work of describe_hits() for shapes that may be instanced. decorate(point, hit) may
// change the hit, and is called in object space.
template <class Decorate>
HWY_INLINE void describe_instanced_hits(const BuiltScene& built, const Rays& rays,
                                        const Uint& instances, Mask lanes, SurfaceHits& hits,
                                        const Decorate& decorate) {
  const Float3 point = rays.at(select(lanes, rays.t_max, 0.0F));
  const Mask instanced = and_not(lanes, equal(instances, kNoInstance));
  if (!any(instanced)) {
    HitShapes hit = read_shapes(built.opaque.shapes, rays, lanes, point);
    decorate(point, hit);
    return complete_hits(built, rays, lanes, point, hit, hits);
  }
  const AnyRecords instance(built.instanced.records.data(), instances, instanced);
  const ObjectSpace space(instance);
  const Float3 object_point = select(instanced, space.point(point), point);
  HitShapes hit = read_shapes(built.opaque.shapes, rays, lanes, object_point);
  const auto [colour, first_material] = instance.field(kInstanceAppearanceField);
  hit.appearance = {
      select(instanced, hit.appearance.xyz * colour, hit.appearance.xyz),
      from_bits(as_bits(hit.appearance.w) + select(instanced, as_bits(first_material), 0U))};
  decorate(object_point, hit);
  for (Float3* normal : {&hit.surface.normal, &hit.shading_normal}) {
    *normal = select(instanced, unit(space.normal_to_world(*normal)), *normal);
  }
  hit.surface.size = select(instanced, instance.field(kInstanceIdsField).xyz.z, hit.surface.size);
  complete_hits(built, rays, lanes, point, hit, hits);
}

// Replaces describe_hits() in a scene with Features::extended_shading.
HWY_NOINLINE inline void describe_extended_hits(const BuiltScene& built, const Rays& rays,
                                                const Uint& instances, Mask lanes,
                                                bool hides_translucent, SurfaceHits& hits) {
  describe_instanced_hits(built, rays, instances, lanes, hits,
                          [&](const Float3& point, HitShapes& hit) MPITRACE_INLINE_LAMBDA {
                            if (built.features.patterns_or_vertex_colours)
                              apply_patterns(
                                  built, rays.hit,
                                  extended_materials_of(built, as_bits(hit.appearance.w), lanes),
                                  lanes, point, hit);
                          });
  apply_extended_material(extended_materials_of(built, hits.material_number, lanes), rays,
                          hides_translucent, hits);
}

// The points at which rays continue behind the surfaces that they hit, and those surfaces'
// materials.
struct Continuation {
  Float3 start;
  Uint skip;
  Uint material;
};

HWY_NOINLINE inline Continuation describe_continuation(const BuiltScene& built, const Rays& rays,
                                                       const Uint& instances, Mask lanes) {
  SurfaceHits hits;
  describe_instanced_hits(built, rays, instances, lanes, hits,
                          [](const Float3&, const HitShapes&) {});
  return {hits.back, hits.back_skip, hits.material_number};
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
