#pragma once

#include "worker/shade/surface_hits.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

struct Weights {
  // Each ray's share in its pixel.
  Float3 colour;
  // What that would be if no surface gave more or less than it got. A pixel's sum to 1 at most.
  Float normalized;
};

// Makes the rays that surfaces send on. Each function turns the incoming rays' `weights` into
// theirs.
struct SpecularBounce {
  GlassModel glass_model;
  // Rays with less of either weight are dropped.
  float faint;
  // Whether the hits have tints.
  bool tinted;

  HWY_INLINE Rays reflect(const Rays& rays, const SurfaceHits& hits, Weights& weights) const {
    const Mask glass = hits.material.transmit > 0.0F;
    Float share = hits.material.reflect;
    if (glass_model == GlassModel::kReflectsTrapped && any(glass)) {
      share = share +
              select(Refraction(rays, hits).cosine_squared < 0.0F, hits.material.transmit, 0.0F);
    }
    scale(weights, share, hits, hits.mirror_tint);
    const Mask reflects =
        glass_model == GlassModel::kAlwaysReflects ? glass | (share > 0.0F) : share > 0.0F;
    return {hits.front, renormalized(hits.mirror_direction),
            t_max_of(hits.lanes & reflects, weights), hits.front_skip, kNoRef};
  }

  HWY_INLINE Rays refract(const Rays& rays, const SurfaceHits& hits, Weights& weights) const {
    const Refraction refraction(rays, hits);
    const Float turn =
        refraction.ratio * refraction.incoming_cosine - sqrt(abs(refraction.cosine_squared));
    // A blended normal can lean away from the ray, which must still go straight through thin air.
    const Float3 direction = select(equal(refraction.ratio, 1.0F), rays.direction,
                                    unit(rays.direction * refraction.ratio + hits.normal * turn));
    scale(weights, hits.material.transmit, hits, hits.transmit_tint);
    const Mask lanes =
        hits.lanes & (hits.material.transmit > 0.0F) & (refraction.cosine_squared >= 0.0F);
    return {hits.back, direction, t_max_of(lanes, weights), hits.back_skip, kNoRef};
  }

 private:
  // Snell's law. `cosine_squared` is that of the refracted ray, and negative if there is none.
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

  HWY_INLINE void scale(Weights& weights, Float share, const SurfaceHits& hits,
                        const Float3& tint) const {
    weights.colour = weights.colour * share;
    if (tinted) weights.colour = weights.colour * tint;
    weights.normalized =
        weights.normalized * (share / max(hits.material.reflect + hits.material.transmit, 1e-30F));
  }

  HWY_INLINE Float t_max_of(Mask lanes, const Weights& weights) const {
    if (faint > 0) lanes = lanes & (min(max_abs(weights.colour), weights.normalized) >= faint);
    return select(lanes, kFarT, kInactive);
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
