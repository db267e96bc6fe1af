#pragma once

#include "worker/shade/extended_materials.h"
#include "worker/shade/projected_textures.h"

// Describes hits in scenes that have instances, extended materials or transparent shapes.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Fills in `hits` for shapes that may be instanced. decorate(point, shapes) may change the shapes'
// colours and normals, and is called in object space.
template <class Decorate>
HWY_INLINE void describe_instanced_hits(const BuiltScene& built, const Rays& rays,
                                        const Uint& instances, Mask lanes, SurfaceHits& hits,
                                        const Decorate& decorate) {
  const Float3 point = rays.at(select(lanes, rays.t_max, 0.0F));
  const Mask instanced = and_not(lanes, equal(instances, kNoInstance));
  if (!any(instanced)) {
    HitShapes shapes = read_shapes(built.opaque.shapes, rays, lanes, point);
    decorate(point, shapes);
    return complete_hits(built, rays, lanes, point, shapes, hits);
  }
  const AnyRecords instance(built.instanced.records.data(), instances, instanced);
  const ObjectSpace space(instance);
  const Float3 object_point = select(instanced, space.point(point), point);
  HitShapes shapes = read_shapes(built.opaque.shapes, rays, lanes, object_point);
  const auto [colour, first_material] = instance.field(kInstanceAppearanceField);
  shapes.appearance = {
      select(instanced, shapes.appearance.xyz * colour, shapes.appearance.xyz),
      from_bits(as_bits(shapes.appearance.w) + select(instanced, as_bits(first_material), 0U))};
  decorate(object_point, shapes);
  for (Float3* normal : {&shapes.surface.normal, &shapes.shading_normal}) {
    *normal = select(instanced, unit(space.normal_to_world(*normal)), *normal);
  }
  // The shape's own size is in object space, so the instance's size scales the ray offsets instead.
  shapes.surface.size =
      select(instanced, instance.field(kInstanceInfoField).xyz.z, shapes.surface.size);
  complete_hits(built, rays, lanes, point, shapes, hits);
}

// Replaces describe_hits() in a scene with Features::extended_shading. `hides_translucent` makes
// translucent surfaces invisible, to a path that has reached its max_translucent_surfaces.
// `path_length` is read only in a scene with projected textures.
HWY_NOINLINE inline void describe_extended_hits(const BuiltScene& built, const Rays& rays,
                                                const Uint& instances, Mask lanes,
                                                bool hides_translucent, const Float& path_length,
                                                SurfaceHits& hits) {
  describe_instanced_hits(built, rays, instances, lanes, hits,
                          [&](const Float3& point, HitShapes& shapes) MPITRACE_INLINE_LAMBDA {
                            if (built.features.patterns_or_vertex_colours)
                              apply_patterns(
                                  built, rays.hit,
                                  extended_materials_of(built, as_bits(shapes.appearance.w), lanes),
                                  lanes, point, shapes);
                          });
  if (!built.projected_textures.empty())
    apply_projected_textures(built, rays.at(select(lanes, rays.t_max, 0.0F)), path_length, hits);
  apply_extended_material(extended_materials_of(built, hits.material_number, lanes), rays,
                          hides_translucent, hits);
}

// The points at which rays continue behind the surfaces that they hit, and those surfaces'
// materials.
struct Continuation {
  Float3 start;
  // This is the value for Rays::skip: the shape that the ray cannot hit again, if any.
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
