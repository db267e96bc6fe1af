#pragma once

#include "worker/shade/model_terms.h"
#include "worker/shade/patterns.h"
#include "worker/shade/power.h"

// Applies the view-dependent terms of extended materials: metal, outline, opacity and Fresnel.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Returns the extended-material records for these material numbers. `lanes` must not be empty.
HWY_INLINE AnyRecords extended_materials_of(const SceneInView& built, const Uint& materials,
                                            Mask lanes) {
  return {built.extended_materials.data(), shift_left<kKindBits + kExtendedFieldsLog2>(materials),
          lanes};
}

// Returns the reflectance of a dielectric for unpolarised light, by Fresnel's equations. `ratio` is
// SurfaceHits::index_ratio().
HWY_INLINE Float fresnel_reflectance(Float cosine, Float ratio) {
  const Float refracted_cosine_squared = 1.0F - ratio * ratio * (1.0F - cosine * cosine);
  const Float refracted_cosine = sqrt(abs(refracted_cosine_squared));
  const Float r_perpendicular =
      (ratio * cosine - refracted_cosine) / (ratio * cosine + refracted_cosine);
  const Float r_parallel =
      (cosine - ratio * refracted_cosine) / (cosine + ratio * refracted_cosine);
  return select(refracted_cosine_squared > 0.0F,
                0.5F * (r_perpendicular * r_perpendicular + r_parallel * r_parallel), 1.0F);
}

// `field` is the record's kOpacityField, and `cosine` is N.V. With `hides_translucent`, translucent
// surfaces become invisible.
HWY_INLINE void apply_opacity(const Vec4fLanes& field, Float cosine, bool hides_translucent,
                              MaterialLanes& material) {
  const Mask translucent = field.xyz.x < 1.0F;
  if (!any(translucent)) return;
  Float opacity = hides_translucent ? 0.0F : field.xyz.x;
  if (const Mask opaque_at_rim = translucent & (field.xyz.z > 0.0F);
      !hides_translucent && any(opaque_at_rim)) {
    const Float rim = 0.5F + 0.5F * cos_sin(0.5F * (1.0F - opacity) * cosine).x;
    opacity = select(opaque_at_rim, rim * rim, opacity);
  }
  const Float fade =
      select(hides_translucent ? translucent : translucent & (field.xyz.y > 0.0F), opacity, 1.0F);
  material.transmit =
      select(translucent, 1.0F - opacity + opacity * material.transmit, material.transmit);
  material.ambient = material.ambient * fade;
  material.diffuse = material.diffuse * fade;
  material.emit = material.emit * fade;
  material.emission = material.emission * fade;
  material.specular = material.specular * fade;
  material.reflect = material.reflect * fade;
  // A surface that does not show needs no shadow rays.
  material.shadowed = material.shadowed & (fade > 0.0F);
}

// Moves weight from the refracted ray to the reflected one. On a surface that transmits nothing,
// the reflectance is simply added to `reflect`. `ratio` is as in fresnel_reflectance().
HWY_INLINE void apply_fresnel(Float fresnel, Float cosine, Float ratio, MaterialLanes& material) {
  const Float reflectance =
      select(fresnel > 0.0F, fresnel * fresnel_reflectance(cosine, ratio), 0.0F);
  material.reflect =
      material.reflect + reflectance * select(material.transmit > 0.0F, material.transmit, 1.0F);
  material.transmit = material.transmit * (1.0F - reflectance);
}

HWY_INLINE void apply_extended_material(const SceneInView& built, const AnyRecords& extended,
                                        const MapFactors& factors, const Rays& rays,
                                        bool hides_translucent, SurfaceHits& hits) {
  MaterialLanes& material = hits.material;
  const Float cosine = min(abs(dot(hits.normal, rays.direction)), 1.0F);

  const Float metal = extended.field(kShadowField).w;
  material.specular = select(metal > 0.0F, material.specular * hits.colour, material.specular);
  hits.mirror_tint = select(equal(metal, static_cast<float>(Metal::kHighlightsAndMirror)),
                            hits.colour, all3(1.0F));
  hits.white_lights = equal(metal, static_cast<float>(Metal::kHighlights));

  if (const Float3 outline = extended.field(kOutlineField).xyz; any(outline.x > 0.0F)) {
    material.diffuse =
        material.diffuse * (1.0F - outline.x * power(1.0F - cosine * cosine, outline.y));
  }
  hits.transmit_tint = extended.field(kTintField).xyz;
  Float fresnel = extended.field(kTintField).w;
  Vec4fLanes opacity = extended.field(kOpacityField);
  Mask thin = no_lanes();
  if (built.features.model_terms) {
    opacity.xyz.x = opacity.xyz.x * factors.alpha;
    thin = apply_model_terms(extended, factors, opacity.xyz.x, hits);
    hits.sheer = thin | has_alpha_mode(extended, AlphaMode::kBlend);
    // A hole neither tints, bends nor reflects.
    const Mask hole = equal(factors.alpha, 0.0F);
    hits.transmit_tint = select(hole, all3(1.0F), hits.transmit_tint);
    material.ior = select(hole, 1.0F, material.ior);
    fresnel = select(hole, 0.0F, fresnel);
  }
  apply_opacity(opacity, cosine, hides_translucent, material);
  // A thin wall has air on both sides.
  if (any(fresnel > 0.0F))
    apply_fresnel(fresnel, cosine, select(thin, 1.0F / material.ior, hits.index_ratio()), material);
  material.ior = select(thin, 1.0F, material.ior);
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
