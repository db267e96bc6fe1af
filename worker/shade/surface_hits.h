#pragma once

#include "worker/kernel/shapes/kinds.h"
#include "worker/shade/materials.h"
#include "worker/shade/scene_in_view.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// What shading needs to know of a group's hits. The other members are valid only in `lanes`.
struct SurfaceHits {
  Mask lanes;
  Mask from_outside;
  // This is the shading normal, flipped to the side from which the ray came.
  Float3 normal;
  Float3 mirror_direction;
  // New rays start at `front` on the incoming ray's side of the surface, and at `back` on the other
  // side. Each has a value for Rays::skip.
  Float3 front;
  Float3 back;
  Uint front_skip;
  Uint back_skip;
  Float3 colour;
  MaterialLanes material;
  // The top bits hold the appearance's flags (see geometry.h).
  Uint material_number;

  // These four members are set only with Features::extended_shading.
  // This is kNoInstance unless the hit is in an instance among the opaque shapes.
  Uint opaque_instance;
  Float3 mirror_tint;
  Float3 transmit_tint;
  // In these lanes, highlights ignore the lights' colours (Metal::kHighlights).
  Mask white_lights;
  // With Features::model_terms, these lanes are blended or thin-walled.
  Mask sheer;

  // These two are set only with Features::lifted_shadows. The geometric normal is on the incoming
  // ray's side, and the curved surface of a smooth triangle lies at most `bulge` along it.
  Float3 face_normal;
  Float bulge;

  // Returns the index of refraction on the incoming side divided by that on the far side.
  HWY_INLINE Float index_ratio() const {
    return select(from_outside, 1.0F / material.ior, material.ior);
  }
};

// What the shapes' records give at a group's hit points.
struct HitShapes {
  Surface surface;
  Float3 shading_normal;
  Mask flat;
  Vec4fLanes appearance;
  // This is as in MeshTriangleShape::interpolate().
  Float2 bulge{0.0F, 0.0F};

  HWY_INLINE HitShapes()
      : surface{all3(0.0F), 0.0F},
        shading_normal(all3(0.0F)),
        flat(no_lanes()),
        appearance{all3(0.0F), 0.0F} {}

  // Reads the given lanes' shapes, which are in `geometry`, as are the rays and `point`. Without
  // kInterpolates, vertex normals and colours are left out.
  template <bool kInterpolates = true>
  HWY_INLINE void read(const SceneInView& built, const Geometry& geometry, int normal_set,
                       const Rays& rays, Mask lanes, const Float3& point) {
    for_each_kind(
        geometry, rays.hit, lanes,
        [&]<class Shape>(Shape, const auto& record, Mask same) MPITRACE_INLINE_LAMBDA {
          Vec4fLanes own = appearance_of<Shape>(record);
          const Surface at = surface_of<Shape>(record, rays, point);
          Float3 normal = at.normal;
          if constexpr (kInterpolates && std::is_same_v<Shape, MeshTriangleShape>) {
            Float2 own_bulge = bulge;
            normal = Shape::interpolate(record, normal_set, point, at.normal, own,
                                        built.features.lifted_shadows ? &own_bulge : nullptr);
            bulge = {select(same, own_bulge.x, bulge.x), select(same, own_bulge.y, bulge.y)};
          }
          appearance = select(same, own, appearance);
          surface = {select(same, at.normal, surface.normal), select(same, at.size, surface.size)};
          shading_normal = select(same, normal, shading_normal);
          if (Shape::kFlat) flat = flat | same;
        });
  }
};

// Fills in `hits` from `shapes`, whose normals must be in kernel space.
HWY_INLINE void complete_hits(const SceneInView& built, const Rays& rays, Mask lanes,
                              const Float3& point, const HitShapes& shapes, SurfaceHits& hits) {
  const Float cosine = dot(shapes.shading_normal, rays.direction);
  const Mask front_facing = dot(shapes.surface.normal, rays.direction) < 0.0F;
  hits.lanes = lanes;
  hits.from_outside = built.params.sides_by_winding == Toggle::kOn ? front_facing : cosine < 0.0F;
  hits.normal = select(hits.from_outside, shapes.shading_normal, -shapes.shading_normal);
  hits.mirror_direction = rays.direction - shapes.shading_normal * (cosine + cosine);

  // New rays start clear of the point's rounding error, which grows with the numbers involved.
  // Stepping back along the ray too keeps them from starting behind the next wall in a corner.
  constexpr float kClearance = 0x1p-20F;
  constexpr float kRetreat = 3;
  const Float clearance =
      (max(max(max_abs(point), max_abs(rays.origin)), rays.t_max * 0.5F) + shapes.surface.size) *
      kClearance;
  const Float retreat = min(clearance * kRetreat, rays.t_max * 0.5F);
  const Float3 lift = shapes.surface.normal * select(front_facing, clearance, -clearance);
  hits.front = point + (lift - rays.direction * retreat);
  hits.back = point - lift;
  // Shapes are convex or flat, so only a ray into a convex shape's inside can hit it again.
  hits.front_skip = select(hits.from_outside | shapes.flat, rays.hit, kNoRef);
  hits.back_skip = select(~hits.from_outside | shapes.flat, rays.hit, kNoRef);

  if (built.features.lifted_shadows) {
    hits.face_normal = select(front_facing, shapes.surface.normal, -shapes.surface.normal);
    hits.bulge = select(front_facing, shapes.bulge.x, shapes.bulge.y);
  }
  hits.colour = shapes.appearance.xyz;
  hits.material_number = as_bits(shapes.appearance.w);
  read_materials(built.materials.data(), hits.material_number, lanes, hits.material);
}

// Fills in `hits` in a scene without Features::extended_shading. `lanes` must not be empty.
HWY_INLINE void describe_hits(const SceneInView& built, const Rays& rays, Mask lanes,
                              SurfaceHits& hits) {
  const Float3 point = rays.at(select(lanes, rays.t_max, 0.0F));
  HitShapes shapes;
  shapes.read(built, built.opaque.shapes, 0, rays, lanes, point);
  complete_hits(built, rays, lanes, point, shapes, hits);
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
