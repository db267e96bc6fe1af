#pragma once

#include "worker/shade/images.h"
#include "worker/shade/surface_hits.h"

// Evaluates the textures of common/scene/projected_texture.h at hit points.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Returns (u, v, w) for a point that the texture's affine map has transformed.
HWY_INLINE Float3 wrapped(UvMapping::Wrap wrap, const Float3& local) {
  if (wrap == UvMapping::Wrap::kFlat) return local;
  const Float2 angles = spherical_uv(local);
  return {angles.x, wrap == UvMapping::Wrap::kSpherical ? angles.y : local.y, 0.0F};
}

HWY_INLINE Float3 checker_colour(const ProjectedTexture& texture, const Float3& uvw) {
  const Float3 cell =
      Float3{abs(uvw.x), abs(uvw.y), abs(uvw.z)} * splat(texture.scale) + splat(texture.offset);
  const auto parity = [](Float position) {
    return select(fraction(0.5F * position) < 0.5F, Uint(0U), Uint(1U));
  };
  const Mask even = equal(parity(cell.x) ^ parity(cell.y) ^ parity(cell.z), 0U);
  return select(even, splat(texture.checker_colours[0]), splat(texture.checker_colours[1]));
}

// `blur` selects the MIP level: 0 is the finest, and 1 or more the coarsest.
HWY_INLINE Float3 image_colour(const SceneInView& built, const ProjectedTexture& texture,
                               const Float3& uvw, Float blur) {
  const Float3 tiled = uvw * splat(texture.scale) + splat(texture.offset);
  const Float3 at{fraction(tiled.x), fraction(tiled.y), fraction(tiled.z)};
  const auto colour_at = [&](const Uint& level) {
    return ImageLanes(built, texture.image, level).at_in_grid(at);
  };
  const auto coarsest = static_cast<float>(built.textures[texture.image].levels - 1);
  if (coarsest == 0) return colour_at(0U);
  Float level = min(max(blur, 0.0F), 1.0F) * coarsest;
  // As in Tachyon, the last step to the coarsest level is not blended.
  level = select(level < coarsest - 1, level, coarsest);
  const Uint finer = truncate(level);
  return mix(colour_at(finer), colour_at(truncate(min(level + 1.0F, coarsest))),
             level - to_float(finer));
}

// Multiplies the hits' colours by their materials' projected textures. `path_length` is the
// distance that each ray has come from the eye, in the scene's units.
inline void apply_projected_textures(const SceneInView& built, const Float3& point,
                                     Float path_length, SurfaceHits& hits) {
  const Uint materials = hits.material_number & kMaterialMask;
  for (Mask left = hits.lanes; any(left);) {
    const std::uint32_t material = first_of(materials, left);
    const Mask same = left & equal(materials, material);
    left = and_not(left, same);
    const ProjectionNumber number = built.material_projections[material];
    if (number == kNoProjection) continue;

    const ProjectedTexture& texture = built.projected_textures[number];
    const Float3 local =
        ObjectSpace(SharedRecord(built.projections[number].data(), 0)).point(point);
    const Float3 uvw = wrapped(texture.mapping.wrap, local);
    Float blur = path_length * texture.blur_rate;
    if (texture.mapping.wrap != UvMapping::Wrap::kFlat) blur = blur / sqrt(dot(local, local));
    const Float3 colour = texture.image == kNoTexture ? checker_colour(texture, uvw)
                                                      : image_colour(built, texture, uvw, blur);
    hits.colour = select(same, hits.colour * colour, hits.colour);
  }
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
