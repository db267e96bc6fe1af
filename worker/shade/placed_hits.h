#pragma once

#include "worker/shade/finishes.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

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
    *normal = select(placed, unit(space.outer_normal(*normal)), *normal);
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
