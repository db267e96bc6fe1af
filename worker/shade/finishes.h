#pragma once

#include "worker/shade/patterns.h"
#include "worker/shade/power.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// At least one of `lanes` must be set.
HWY_INLINE AnyRecords finishes_of(const Stage& stage, const Uint& materials, Mask lanes) {
  return {stage.finishes.data(), shift_left<kKindBits + kFinishRowsLog2>(materials), lanes};
}

// Of unpolarised light. `ratio` is the index of refraction before the surface over that behind it.
HWY_INLINE Float fresnel_reflectance(Float cosine, Float ratio) {
  const Float square = 1.0F - ratio * ratio * (1.0F - cosine * cosine);
  const Float inner = sqrt(abs(square));
  const Float crosswise = (ratio * cosine - inner) / (ratio * cosine + inner);
  const Float lengthwise = (cosine - ratio * inner) / (cosine + ratio * inner);
  return select(square > 0.0F, 0.5F * (crosswise * crosswise + lengthwise * lengthwise), 1.0F);
}

HWY_INLINE void apply_opacity(const RowLanes& row, Float cosine, bool hides_sheer,
                              MaterialLanes& material) {
  const Mask sheer = row.xyz.x < 1.0F;
  if (!any(sheer)) return;
  Float opacity = hides_sheer ? 0.0F : row.xyz.x;
  if (const Mask rimmed = sheer & (row.xyz.z > 0.0F); !hides_sheer && any(rimmed)) {
    const Float rim = 0.5F + 0.5F * on_circle(0.5F * (1.0F - opacity) * cosine).x;
    opacity = select(rimmed, rim * rim, opacity);
  }
  const Float kept = select(hides_sheer ? sheer : sheer & (row.xyz.y > 0.0F), opacity, 1.0F);
  material.transmit = select(sheer, 1.0F - opacity, material.transmit);
  material.ambient = material.ambient * kept;
  material.diffuse = material.diffuse * kept;
  material.emit = material.emit * kept;
  material.glow = material.glow * kept;
  material.specular = material.specular * kept;
  material.reflect = material.reflect * kept;
}

// The terms that vary with the view.
HWY_INLINE void apply_finish(const AnyRecords& finish, const Rays& rays, bool hides_sheer,
                             Hits& hits) {
  MaterialLanes& material = hits.material;
  const Float cosine = min(abs(dot(hits.normal, rays.direction)), 1.0F);

  const Float metal = finish.row(kPassesRow).w;
  material.specular = select(metal > 0.0F, material.specular * hits.colour, material.specular);
  hits.mirror_tint =
      select(equal(metal, static_cast<float>(Metal::kWhole)), hits.colour, all3(1.0F));
  hits.white_lights = equal(metal, static_cast<float>(Metal::kHighlights));

  if (const Float3 outline = finish.row(kOutlineRow).xyz; any(outline.x > 0.0F)) {
    material.diffuse =
        material.diffuse * (1.0F - outline.x * power(1.0F - cosine * cosine, outline.y));
  }
  apply_opacity(finish.row(kOpacityRow), cosine, hides_sheer, material);

  const auto [tint, fresnel] = finish.row(kTintRow);
  hits.transmit_tint = tint;
  if (!any(fresnel > 0.0F)) return;
  const Float ratio = select(hits.from_outside, 1.0F / material.ior, material.ior);
  const Float share = select(fresnel > 0.0F, fresnel * fresnel_reflectance(cosine, ratio), 0.0F);
  material.reflect =
      material.reflect + share * select(material.transmit > 0.0F, material.transmit, 1.0F);
  material.transmit = material.transmit * (1.0F - share);
}

// describe_hits() where shapes may be placed. decorate(point, met) works in their own space.
template <class Decorate>
HWY_INLINE void describe_placed_hits(const Stage& stage, const Rays& rays, const Uint& placements,
                                     Mask lanes, Hits& hits, const Decorate& decorate) {
  const Float3 point = rays.at(select(lanes, rays.limit, 0.0F));
  const Mask placed = and_not(lanes, equal(placements, kNotPlaced));
  if (!any(placed)) {
    ShapesMet met = read_shapes(stage.solids.shapes, rays, lanes, point);
    decorate(point, met);
    return complete_hits(stage, rays, lanes, point, met, hits);
  }
  const AnyRecords placement(stage.placed.rows.data(), placements, placed);
  const OwnSpace space(placement);
  const Float3 own_point = select(placed, space.point(point), point);
  ShapesMet met = read_shapes(stage.solids.shapes, rays, lanes, own_point);
  const auto [colour, first_material] = placement.row(kPlacementPaintRow);
  met.paint = {select(placed, met.paint.xyz * colour, met.paint.xyz),
               from_bits(as_bits(met.paint.w) + select(placed, as_bits(first_material), 0U))};
  decorate(own_point, met);
  for (Float3* normal : {&met.surface.normal, &met.shading_normal}) {
    *normal = select(placed, unit(space.normal_in_frame(*normal)), *normal);
  }
  met.surface.size = select(placed, placement.row(kPlacementNumbersRow).xyz.z, met.surface.size);
  complete_hits(stage, rays, lanes, point, met, hits);
}

// For a stage that needs finishing.
HWY_NOINLINE inline void describe_finished_hits(const Stage& stage, const Rays& rays,
                                                const Uint& placements, Mask lanes,
                                                bool hides_sheer, Hits& hits) {
  describe_placed_hits(stage, rays, placements, lanes, hits,
                       [&](const Float3& point, ShapesMet& met) MPITRACE_INLINE_LAMBDA {
                         if (stage.needs.patterns)
                           apply_patterns(stage, rays.hit,
                                          finishes_of(stage, as_bits(met.paint.w), lanes), lanes,
                                          point, met);
                       });
  apply_finish(finishes_of(stage, hits.material_number, lanes), rays, hides_sheer, hits);
}

// Where rays go on behind the surfaces that they have met, and those surfaces' materials.
struct Passage {
  Float3 start;
  Uint skip;
  Uint material;
};

HWY_NOINLINE inline Passage describe_passage(const Stage& stage, const Rays& rays,
                                             const Uint& placements, Mask lanes) {
  Hits hits;
  describe_placed_hits(stage, rays, placements, lanes, hits,
                       [](const Float3&, const ShapesMet&) {});
  return {hits.back, hits.back_skip, hits.material_number};
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
