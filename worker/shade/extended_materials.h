#pragma once

#include "worker/shade/patterns.h"
#include "worker/shade/power.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// At least one of `lanes` must be set.
HWY_INLINE AnyRecords extended_materials_of(const BuiltScene& built, const Uint& materials,
                                            Mask lanes) {
  return {built.extended_materials.data(), shift_left<kKindBits + kExtendedFieldsLog2>(materials),
          lanes};
}

// Of unpolarised light. `ratio` is SurfaceHits::index_ratio().
HWY_INLINE Float fresnel_reflectance(Float cosine, Float ratio) {
  const Float square = 1.0F - ratio * ratio * (1.0F - cosine * cosine);
  const Float inner = sqrt(abs(square));
  const Float crosswise = (ratio * cosine - inner) / (ratio * cosine + inner);
  const Float lengthwise = (cosine - ratio * inner) / (cosine + ratio * inner);
  return select(square > 0.0F, 0.5F * (crosswise * crosswise + lengthwise * lengthwise), 1.0F);
}

HWY_INLINE void apply_opacity(const Vec4fLanes& field, Float cosine, bool hides_translucent,
                              MaterialLanes& material) {
  const Mask translucent = field.xyz.x < 1.0F;
  if (!any(translucent)) return;
  Float opacity = hides_translucent ? 0.0F : field.xyz.x;
  if (const Mask rimmed = translucent & (field.xyz.z > 0.0F); !hides_translucent && any(rimmed)) {
    const Float rim = 0.5F + 0.5F * on_circle(0.5F * (1.0F - opacity) * cosine).x;
    opacity = select(rimmed, rim * rim, opacity);
  }
  const Float kept =
      select(hides_translucent ? translucent : translucent & (field.xyz.y > 0.0F), opacity, 1.0F);
  material.transmit = select(translucent, 1.0F - opacity, material.transmit);
  material.ambient = material.ambient * kept;
  material.diffuse = material.diffuse * kept;
  material.emit = material.emit * kept;
  material.emission = material.emission * kept;
  material.specular = material.specular * kept;
  material.reflect = material.reflect * kept;
}

// The terms that vary with the view.
HWY_INLINE void apply_extended_material(const AnyRecords& extended, const Rays& rays,
                                        bool hides_translucent, SurfaceHits& hits) {
  MaterialLanes& material = hits.material;
  const Float cosine = min(abs(dot(hits.normal, rays.direction)), 1.0F);

  const Float metal = extended.field(kShadowField).w;
  material.specular = select(metal > 0.0F, material.specular * hits.colour, material.specular);
  hits.mirror_tint =
      select(equal(metal, static_cast<float>(Metal::kWhole)), hits.colour, all3(1.0F));
  hits.white_lights = equal(metal, static_cast<float>(Metal::kHighlights));

  if (const Float3 outline = extended.field(kOutlineField).xyz; any(outline.x > 0.0F)) {
    material.diffuse =
        material.diffuse * (1.0F - outline.x * power(1.0F - cosine * cosine, outline.y));
  }
  apply_opacity(extended.field(kOpacityField), cosine, hides_translucent, material);

  const auto [tint, fresnel] = extended.field(kTintField);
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
