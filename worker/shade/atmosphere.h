#pragma once

#include "worker/kernel/rays.h"
#include "worker/shade/images.h"
#include "worker/shade/power.h"
#include "worker/shade/scene_in_view.h"

// Evaluates the background and the fog.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Returns the colour for rays that miss. The background must be a gradient or an image.
inline Float3 background_of(const SceneInView& built, const Background& background,
                            const Rays& rays) {
  if (background.kind == Background::Kind::kImage) {
    const ImageLanes image(built, background.image, 0U);
    const Float3& direction = rays.direction;
    const Float2 at =
        spherical_uv({direction.x * background.handedness_sign, direction.y, -direction.z});
    // v stays half a row inside the image, or filtering would blend one pole with the other.
    const Float half_row = 0.5F / image.height();
    return image.at(at.x - background.turns, min(max(at.y, half_row), 1.0F - half_row * 1.01F)) *
           splat(background.colour);
  }
  const Vec3 up{background.up[0], background.up[1], background.up[2]};
  const Float height = background.kind == Background::Kind::kGradientByDirection
                           ? dot(rays.direction, splat(make_vec4f(up)))
                           : dot(rays.origin, splat(make_vec4f(up / built.space.scale))) +
                                 static_cast<float>(dot(up, built.space.origin));
  const Float t = (height - background.bottom) / (background.top - background.bottom);
  return mix(splat(background.colour), splat(background.top_colour), min(max(t, 0.0F), 1.0F));
}

// Returns the fraction of a surface's colour that is left at `distance`, in the scene's units.
HWY_INLINE Float fog_transmittance(const Fog& fog, Float distance) {
  if (fog.kind == Fog::Kind::kLinear)
    return min(max((fog.end - distance) / (fog.end - fog.start), 0.0F), 1.0F);
  const Float thickness = (distance - fog.start) * fog.density;
  const Float exponent = fog.kind == Fog::Kind::kSquared ? thickness * thickness : thickness;
  return exp2(min(max(exponent * -std::numbers::log2e_v<float>, -40.0F), 0.0F));
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
