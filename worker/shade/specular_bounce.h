#pragma once

#include "worker/shade/surface_hits.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

struct Weights {
  // This is the factor by which the ray's colour counts in its pixel (the path throughput).
  Float3 colour;
  // This is the weight that the ray would have if `reflect` and `transmit` summed to 1 at every
  // surface. At any one depth, these weights sum to at most 1 for a pixel's sample.
  Float normalized;
};

// Makes the reflected and the refracted rays at hits. Each function updates `weights` from those of
// the incoming rays to those of the new rays.
struct SpecularBounce {
  GlassModel glass_model;
  // A ray is dropped if either of its weights is less than this.
  float min_weight;
  // This is true if the hits' `mirror_tint` and `transmit_tint` are set.
  bool tinted;

  HWY_INLINE Rays reflect(const Rays& rays, const SurfaceHits& hits, Weights& weights) const {
    const Mask glass = hits.material.transmit > 0.0F;
    Float coefficient = hits.material.reflect;
    if (glass_model == GlassModel::kReflectsTir && any(glass)) {
      coefficient = coefficient + select(Refraction(rays, hits).cosine_squared < 0.0F,
                                         hits.material.transmit, 0.0F);
    }
    scale(weights, coefficient, hits, hits.mirror_tint);
    const Mask reflects = glass_model == GlassModel::kAlwaysReflects ? glass | (coefficient > 0.0F)
                                                                     : coefficient > 0.0F;
    return {hits.front, renormalized(hits.mirror_direction),
            t_max_of(hits.lanes & reflects, weights), hits.front_skip, kNoRef};
  }

  HWY_INLINE Rays refract(const Rays& rays, const SurfaceHits& hits, Weights& weights) const {
    const Refraction refraction(rays, hits);
    const Float along_normal =
        refraction.ratio * refraction.incoming_cosine - sqrt(abs(refraction.cosine_squared));
    // Between equal indices the ray must go straight on, even if an interpolated normal faces away
    // from the ray.
    const Float3 direction =
        select(equal(refraction.ratio, 1.0F), rays.direction,
               unit(rays.direction * refraction.ratio + hits.normal * along_normal));
    scale(weights, hits.material.transmit, hits, hits.transmit_tint);
    const Mask lanes =
        hits.lanes & (hits.material.transmit > 0.0F) & (refraction.cosine_squared >= 0.0F);
    return {hits.back, direction, t_max_of(lanes, weights), hits.back_skip, kNoRef};
  }

 private:
  // The terms of Snell's law. `cosine_squared` belongs to the refracted ray, and is negative in
  // total internal reflection.
  struct Refraction {
    Float ratio;
    Float incoming_cosine;
    Float cosine_squared;

    HWY_INLINE Refraction(const Rays& rays, const SurfaceHits& hits)
        : ratio(hits.index_ratio()),
          incoming_cosine(-dot(hits.normal, rays.direction)),
          cosine_squared((1.0F - ratio * ratio) +
                         ratio * ratio * (incoming_cosine * incoming_cosine)) {}
  };

  HWY_INLINE void scale(Weights& weights, Float coefficient, const SurfaceHits& hits,
                        const Float3& tint) const {
    weights.colour = weights.colour * coefficient;
    if (tinted) weights.colour = weights.colour * tint;
    weights.normalized =
        weights.normalized *
        (coefficient / max(hits.material.reflect + hits.material.transmit, 1e-30F));
  }

  HWY_INLINE Float t_max_of(Mask lanes, const Weights& weights) const {
    if (min_weight > 0)
      lanes = lanes & (min(max_abs(weights.colour), weights.normalized) >= min_weight);
    return select(lanes, kFarT, kInactive);
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
