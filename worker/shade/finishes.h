#pragma once

#include "worker/shade/patterns.h"
#include "worker/shade/power.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// At least one of `lanes` must be set.
HWY_INLINE AnyRecords finishes_of(const Stage& stage, const Uint& materials, Mask lanes) {
  return {stage.finishes.data(), shift_left<kKindBits + kFinishRowsLog2>(materials), lanes};
}

// Of unpolarised light. `ratio` is Hits::index_ratio().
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
  const Float ratio = hits.index_ratio();
  const Float share = select(fresnel > 0.0F, fresnel * fresnel_reflectance(cosine, ratio), 0.0F);
  material.reflect =
      material.reflect + share * select(material.transmit > 0.0F, material.transmit, 1.0F);
  material.transmit = material.transmit * (1.0F - share);
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
