#pragma once

#include "worker/kernel/instance_space.h"
#include "worker/shade/extended_materials.h"
#include "worker/shade/projected_textures.h"

// Describes hits in scenes that have instances, extended materials or transparent shapes.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

HWY_INLINE Float3 particle_colours(const Geometry& geometry, const Uint& particles, Mask lanes) {
  const LaneWords refs = to_memory(select(lanes, particles, first_of(particles, lanes)));
  LaneWords colours;
  for (int lane = 0; lane < kLanes; ++lane)
    colours[lane] = particle_colour(geometry.records, refs[lane]);
  const Uint packed = load(colours.data());
  const auto level = [](Uint bits)
                         MPITRACE_INLINE_LAMBDA { return to_float(bits & 255U) / 255.0F; };
  return {level(shift_right<16>(packed)), level(shift_right<8>(packed)), level(packed)};
}

// Fills in `hits` for shapes that may be instanced. decorate(LocalHits, shapes) may change the
// shapes' colours and normals.
template <bool kInterpolates, class Decorate>
HWY_INLINE void describe_instanced_hits(const SceneInView& built, const Rays& rays,
                                        const Uint& instances, Mask lanes, SurfaceHits& hits,
                                        const Decorate& decorate) {
  const Float3 point = rays.at(select(lanes, rays.t_max, 0.0F));
  const Mask instanced = and_not(lanes, equal(instances, kNoInstance));
  HitShapes shapes;
  HitGeometries geometries{HitGeometries::kDirect, 0U};
  hits.opaque_instance = kNoInstance;
  if (!any(instanced)) {
    shapes.read<kInterpolates>(built, built.opaque.shapes, 0, rays, lanes, point);
    decorate({geometries, rays.hit, point, rays.direction}, shapes);
    return complete_hits(built, rays, lanes, point, shapes, hits);
  }
  const AnyRecords instance(built.instanced.records, instances, instanced);
  const InstanceSpace space(instance, built.instanced.origin);
  const Float3 local_point = select(instanced, space.point(point), point);
  const auto [info, normal_set] = instance.field(kInstanceInfoField);
  geometries = {select(instanced, as_bits(info.x), HitGeometries::kDirect),
                select(instanced, as_bits(normal_set), 0U)};
  hits.opaque_instance = select(instanced & equal(instance.field(kInstanceRemainderField).w, 0.0F),
                                instances, kNoInstance);
  // Only a cuboid reads the rays, and no brick that is turned or scaled holds one.
  Rays local_rays = rays;
  local_rays.origin = select(instanced, space.point(rays.origin), rays.origin);
  geometries.for_each(
      built, lanes, [&](const Geometry& geometry, int set, Mask same) MPITRACE_INLINE_LAMBDA {
        shapes.read<kInterpolates>(built, geometry, set, local_rays, same, local_point);
        if (!kInterpolates || !geometry.has_particles) return;
        shapes.appearance.xyz =
            select(same, particle_colours(geometry, rays.hit, same), shapes.appearance.xyz);
      });
  const auto [colour, first_material] = instance.field(kInstanceAppearanceField);
  shapes.appearance = {
      select(instanced, shapes.appearance.xyz * colour, shapes.appearance.xyz),
      from_bits(as_bits(shapes.appearance.w) + select(instanced, as_bits(first_material), 0U))};
  Float3 local_direction = rays.direction;
  if (built.features.ray_cones || built.features.lifted_shadows) {
    local_direction = select(instanced, space.rows.vector(rays.direction), rays.direction);
    const Float shrink =
        select(instanced, 1.0F / sqrt(dot(local_direction, local_direction)), 1.0F);
    shapes.bulge = {shapes.bulge.x * shrink, shapes.bulge.y * shrink};
  }
  decorate({geometries, rays.hit, local_point, local_direction}, shapes);
  for (Float3* normal : {&shapes.surface.normal, &shapes.shading_normal})
    *normal = select(instanced, unit(space.rows.normal_to_world(*normal)), *normal);
  // The shape was tested in its brick's space, whose coordinates along the normal set the size of
  // the errors.
  const Float3 along_normal = shapes.surface.normal * local_point;
  Float size =
      select(info.z > 0.0F, info.z,
             shapes.surface.size + abs(along_normal.x) + abs(along_normal.y) + abs(along_normal.z));
  size = select(info.z < 0.0F, (shapes.surface.size + max_abs(local_point)) * -info.z, size);
  shapes.surface.size = select(instanced, size, shapes.surface.size);
  complete_hits(built, rays, lanes, point, shapes, hits);
  // The same Ref in the table that is traced directly would be another shape.
  hits.front_skip = select(instanced, kNoRef, hits.front_skip);
  hits.back_skip = select(instanced, kNoRef, hits.back_skip);
}

// Replaces describe_hits() in a scene with Features::extended_shading. `hides_translucent` makes
// translucent surfaces invisible, to a path that has reached its max_translucent_surfaces.
// `path_length` is read only with projected textures, and `cone_width` with Features::ray_cones.
HWY_NOINLINE inline void describe_extended_hits(const SceneInView& built, const Rays& rays,
                                                const Uint& instances, Mask lanes,
                                                bool hides_translucent, const Float& path_length,
                                                const Float& cone_width, SurfaceHits& hits) {
  MapFactors factors;
  describe_instanced_hits<true>(
      built, rays, instances, lanes, hits,
      [&](const LocalHits& local, HitShapes& shapes) MPITRACE_INLINE_LAMBDA {
        if (built.features.patterns)
          apply_patterns(built, local,
                         extended_materials_of(built, as_bits(shapes.appearance.w), lanes),
                         cone_width, lanes, shapes, factors);
      });
  if (!built.projected_textures.empty())
    apply_projected_textures(built, rays.at(select(lanes, rays.t_max, 0.0F)), path_length, hits);
  apply_extended_material(built, extended_materials_of(built, hits.material_number, lanes), factors,
                          rays, hides_translucent, hits);
}

// The points at which rays continue behind the surfaces that they hit, and those surfaces'
// materials.
struct Continuation {
  Float3 start;
  // This is the value for Rays::skip: the shape that the ray cannot hit again, if any.
  Uint skip;
  Uint material;
  // These two are as in MapFactors.
  Float alpha;
  Float transmission;
};

HWY_NOINLINE inline Continuation describe_continuation(const SceneInView& built, const Rays& rays,
                                                       const Uint& instances, Mask lanes) {
  SurfaceHits hits;
  MapFactors factors;
  describe_instanced_hits<false>(
      built, rays, instances, lanes, hits,
      [&](const LocalHits& local, const HitShapes& shapes) MPITRACE_INLINE_LAMBDA {
        if (built.features.patterned_shadows)
          find_shadow_factors(built, local,
                              extended_materials_of(built, as_bits(shapes.appearance.w), lanes),
                              lanes, shapes, factors);
      });
  return {hits.back, hits.back_skip, hits.material_number, factors.alpha, factors.transmission};
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
