#pragma once

#include "worker/shade/patterns.h"
#include "worker/shade/power.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// At least one of `lanes` must be set.
HWY_INLINE LaneRecords finishes_of(const Stage& stage, const Uint& materials, Mask lanes) {
  const Uint refs = shift_left<kKindBits + kFinishRowsLog2>(materials);
  return {stage.finishes.data(), select(lanes, refs, first_of(refs, lanes))};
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
  const Float rim = 0.5F + 0.5F * on_circle(0.5F * (1.0F - row.xyz.x) * cosine).x;
  const Float opacity = hides_sheer ? 0.0F : select(row.xyz.z > 0.0F, rim * rim, row.xyz.x);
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
HWY_INLINE void apply_finish(const LaneRecords& finish, const Rays& rays, bool hides_sheer,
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

// describe_hits() for a stage that needs finishing.
HWY_NOINLINE inline void describe_finished_hits(const Stage& stage, const Rays& rays,
                                                const Uint& placements, Mask lanes,
                                                bool hides_sheer, Hits& hits) {
  const Float3 point = rays.at(select(lanes, rays.limit, 0.0F));
  const Mask placed = and_not(lanes, equal(placements, kNotPlaced));
  const LaneRecords placement(
      stage.placed.rows.data(),
      any(placed) ? select(placed, placements, first_of(placements, placed)) : placements);
  const Float3 own_point =
      any(placed) ? select(placed, OwnSpace(placement).point(point), point) : point;

  ShapesMet met = read_shapes(stage.solids.shapes, rays, lanes, own_point);
  if (any(placed)) {
    const auto [colour, first_material] = placement.row(kPlacementPaintRow);
    met.paint = {select(placed, met.paint.xyz * colour, met.paint.xyz),
                 from_bits(as_bits(met.paint.w) + select(placed, as_bits(first_material), 0U))};
  }
  const LaneRecords finish = finishes_of(stage, as_bits(met.paint.w), lanes);
  apply_patterns(stage, rays.hit, finish, lanes, own_point, met);
  if (any(placed)) {
    const OwnSpace space(placement);
    for (Float3* normal : {&met.surface.normal, &met.shading_normal}) {
      *normal = select(placed, unit(space.normal_in_frame(*normal)), *normal);
    }
    met.surface.size = select(placed, placement.row(kPlacementNumbersRow).xyz.z, met.surface.size);
  }
  complete_hits(stage, rays, lanes, point, met, hits);
  apply_finish(finish, rays, hides_sheer, hits);
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
