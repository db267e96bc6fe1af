#pragma once

#include "worker/shade/hits.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

struct Weights {
  // Each ray's share in its pixel.
  Float3 colour;
  // What that would be if no surface gave more or less than it got. A pixel's sum to 1 at most.
  Float fair;
};

// Makes the rays that surfaces send on. Each function turns the incoming rays' `weights` into
// theirs.
struct Onward {
  GlassRule glass_rule;
  // Rays with less of either weight are dropped.
  float faint;
  // Whether the hits have tints.
  bool tinted;

  HWY_INLINE Rays reflect(const Rays& rays, const Hits& hits, Weights& weights) const {
    const Mask glass = hits.material.transmit > 0.0F;
    Float share = hits.material.reflect;
    if (glass_rule == GlassRule::kReflectsTrapped && any(glass)) {
      share = share + select(Bend(rays, hits).cosine_squared < 0.0F, hits.material.transmit, 0.0F);
    }
    scale(weights, share, hits, hits.mirror_tint);
    const Mask reflects =
        glass_rule == GlassRule::kAlwaysReflects ? glass | (share > 0.0F) : share > 0.0F;
    return {hits.front, renormalized(hits.mirror_direction), limits(hits.lanes & reflects, weights),
            hits.front_skip, kNothing};
  }

  HWY_INLINE Rays refract(const Rays& rays, const Hits& hits, Weights& weights) const {
    const Bend bend(rays, hits);
    const Float turn = bend.ratio * bend.incoming_cosine - sqrt(abs(bend.cosine_squared));
    // A blended normal can lean away from the ray, which must still go straight through thin air.
    const Float3 direction = select(equal(bend.ratio, 1.0F), rays.direction,
                                    unit(rays.direction * bend.ratio + hits.normal * turn));
    scale(weights, hits.material.transmit, hits, hits.transmit_tint);
    const Mask lanes = hits.lanes & (hits.material.transmit > 0.0F) & (bend.cosine_squared >= 0.0F);
    return {hits.back, direction, limits(lanes, weights), hits.back_skip, kNothing};
  }

 private:
  // Snell's law. `cosine_squared` is that of the refracted ray, and negative if there is none.
  struct Bend {
    Float ratio;
    Float incoming_cosine;
    Float cosine_squared;

    HWY_INLINE Bend(const Rays& rays, const Hits& hits)
        : ratio(hits.index_ratio()),
          incoming_cosine(-dot(hits.normal, rays.direction)),
          cosine_squared((1.0F - ratio * ratio) +
                         ratio * ratio * (incoming_cosine * incoming_cosine)) {}
  };

  HWY_INLINE void scale(Weights& weights, Float share, const Hits& hits, const Float3& tint) const {
    weights.colour = weights.colour * share;
    if (tinted) weights.colour = weights.colour * tint;
    weights.fair =
        weights.fair * (share / max(hits.material.reflect + hits.material.transmit, 1e-30F));
  }

  HWY_INLINE Float limits(Mask lanes, const Weights& weights) const {
    if (faint > 0) lanes = lanes & (min(max_abs(weights.colour), weights.fair) >= faint);
    return select(lanes, kNoLimit, kRetired);
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
