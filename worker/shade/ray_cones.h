#pragma once

#include "worker/shade/instanced_hits.h"

// Follows ray cones through mirrors and glass (Amanatides, 1984; Akenine-Möller and others, 2021).
// A cone's width at a hit chooses the MIP level of the images there.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Returns the shading normals, without any maps, at the hit points moved by `offset`.
HWY_NOINLINE inline Float3 normals_beside(const SceneInView& built, Rays rays,
                                          const Uint& instances, Mask lanes, const Float3& offset) {
  rays.origin = rays.origin + offset;
  SurfaceHits hits;
  describe_instanced_hits<true>(built, rays, instances, lanes, hits,
                                [](const LocalHits&, const HitShapes&) {});
  return hits.normal;
}

// Returns the surface's curvature in the plane of incidence, in x, and across it. It is positive on
// a convex surface.
inline Float2 curvatures_at(const SceneInView& built, const Rays& rays, const Uint& instances,
                            Mask lanes, const Float& cone_width) {
  const Float3 normal = normals_beside(built, rays, instances, lanes, all3(0.0F));
  // The step is short, to stay on a small triangle, but far above the point's rounding error.
  const Float step = max(max(cone_width * 0x1p-5F, kTiny),
                         max(max_abs(rays.origin), max_abs(rays.at(rays.t_max))) * 0x1p-16F);
  const auto curvature = [&](const Float3& tangent) MPITRACE_INLINE_LAMBDA {
    return dot(normals_beside(built, rays, instances, lanes, tangent * step) - normal, tangent) /
           step;
  };
  const Float3 across = perpendicular_to_both(rays.direction, normal);
  return {curvature(cross(across, normal)), curvature(across)};
}

// A cone's widths in kernel space, and their growth along its ray. x is in the plane of the last
// bounce, and y across it; we take that plane to be the next bounce's too. A width is negative
// beyond a focus.
struct RayCone {
  Float2 widths;
  Float2 spreads;

  HWY_INLINE Float width() const {
    return sqrt(0.5F * (widths.x * widths.x + widths.y * widths.y));
  }

  HWY_INLINE RayCone advanced(Float distance) const {
    return {{widths.x + spreads.x * distance, widths.y + spreads.y * distance}, spreads};
  }

  // These two follow Coddington's equations. `cosine` is that of the angle of incidence, and
  // `ratio` is SurfaceHits::index_ratio().
  HWY_INLINE RayCone reflected(const Float2& curvatures, Float cosine) const {
    return {widths,
            {spreads.x + 2.0F * curvatures.x * widths.x / max(cosine, kMinCosine),
             spreads.y + 2.0F * curvatures.y * widths.y * cosine}};
  }

  HWY_INLINE RayCone refracted(const Float2& curvatures, Float cosine, Float ratio) const {
    const Float before = max(cosine, kMinCosine);
    const Float after =
        sqrt(max(1.0F - ratio * ratio * (1.0F - before * before), kMinCosine * kMinCosine));
    const Float power = after - ratio * before;
    const Mask straight = equal(ratio, 1.0F);
    return {
        {select(straight, widths.x, widths.x * after / before), widths.y},
        {select(straight, spreads.x,
                (ratio * before * spreads.x - power * curvatures.x * widths.x / before) / after),
         select(straight, spreads.y, ratio * spreads.y - power * curvatures.y * widths.y)}};
  }

 private:
  static constexpr float kMinCosine = 0.1F;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
