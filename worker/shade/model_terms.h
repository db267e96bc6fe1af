#pragma once

#include "worker/shade/image_maps.h"

// Turns the terms that only models' materials have into those of Whitted's model.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

HWY_INLINE Mask has_alpha_mode(const AnyRecords& extended, AlphaMode mode) {
  return equal(extended.field(kUvScaleField).xyz.z, static_cast<float>(mode));
}

// Returns the share of a metal's light that goes to the mirror ray. That ray cannot blur, so a
// rough metal is drawn as diffuse.
HWY_INLINE Float mirror_share(Float roughness) {
  constexpr float kRoughestMirror = 0.6F;
  const Float gloss = max(1.0F - roughness * (1 / kRoughestMirror), 0.0F);
  return gloss * gloss;
}

// Applies the maps' factors, and glTF's metal and transmission. The hits' tints must be set.
// `opacity` is the material's, with alpha. Returns the thin-walled lanes.
HWY_NOINLINE inline Mask apply_model_terms(const AnyRecords& extended, const MapFactors& factors,
                                           const Float& opacity, SurfaceHits& hits) {
  MaterialLanes& material = hits.material;
  const auto [terms, transmission] = extended.field(kMetallicField);
  const Float metallic = terms.x * factors.metallic;
  const Float roughness = terms.y * factors.roughness;
  if (const Mask mapped = terms.z > 0.0F; any(mapped)) {
    const Float smoothness = 1.0F - roughness;
    const Float square = roughness * roughness;
    material.specular =
        select(mapped, all3(kSmoothSpecular * smoothness * smoothness), material.specular);
    material.shininess =
        select(mapped, max(0.5F / max(square * square, 0.5F / kSmoothShininess), kRoughShininess),
               material.shininess);
  }
  const auto toward_colour = [&](Float share) MPITRACE_INLINE_LAMBDA {
    return mix(all3(1.0F), hits.colour, share);
  };
  material.specular =
      material.specular * factors.specular * toward_colour(metallic) * (1.0F + metallic);
  // An exponent under 1 would give the highlight a hard edge.
  material.shininess = max(material.shininess * factors.shininess, min(material.shininess, 1.0F));
  material.emission = material.emission * factors.emission;

  const Float mirror = metallic * mirror_share(roughness);
  material.reflect = material.reflect + mirror;
  hits.mirror_tint = hits.mirror_tint * extended.field(kMirrorField).xyz * toward_colour(metallic);
  const Mask filters = transmission > 0.0F;
  material.transmit = select(filters, material.transmit * factors.transmission * (1.0F - metallic),
                             material.transmit);
  const Float glass = select(filters, material.transmit, 0.0F);
  // The light that passes beside a blended surface keeps its colour.
  hits.transmit_tint =
      hits.transmit_tint *
      toward_colour(glass * opacity / max(1.0F - opacity + glass * opacity, kTiny));
  const Float rest = max(1.0F - mirror - glass, 0.0F);
  material.diffuse = material.diffuse * rest;
  material.ambient = material.ambient * (rest * factors.occlusion);
  material.shadowed = material.shadowed & (opacity > 0.0F);
  return equal(transmission, static_cast<float>(Transmission::kThinWalled));
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
