#pragma once

#include <span>
#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/geometry.h"

// Packs materials into the records that the kernel reads. Below, `a?` is 1 if a is on and otherwise
// 0, and bits(n) is the integer n stored in the bits of a float.
//
// A material record, from pack_materials():
//
//   field            x             y               z                  w
//   0                ambient * the scene's ambient light (r, g, b)    diffuse
//   1                specular (r, g, b)                               shininess
//   2                reflect       transmit        ior                emit
//   3                emission (r, g, b)                               shadows?
//
// An extended-material record, from pack_extended_materials():
//
//   field            x             y               z                  w
//   0 kTintField     tint (r, g, b)                                   fresnel
//   1 kShadowField   optical depths (r, g, b)                         metal, as 0, 1 or 2
//   2 kOpacityField  opacity       fades?          opaque_at_rim?     fogged?
//   3 kOutlineField  outline       outline_power   bits(first_clip)   bits(clips)
//   4 kCheckerField  checker_colour (r, g, b)                         checker?
//   5 kUvScaleField  uv_scale[0]   uv_scale[1]     alpha_mode         has_pattern()?
//   6 kMetallicField metallic      roughness       has a map of it?   transmission, as 0, 1 or 2
//   7 kMirrorField   mirror_tint (r, g, b)                            has_patterned_shadow()?
//
// An image field, from pack_images(), locates a texture from the first texel of its MIP map:
//
//                    width         height          depth              bits(offset in bytes)
namespace mpitrace {

inline constexpr int kMaterialFieldsLog2 = 2;

enum ExtendedMaterialField : int {
  kTintField,
  kShadowField,
  kOpacityField,
  kOutlineField,
  kCheckerField,
  kUvScaleField,
  kMetallicField,
  kMirrorField,
};

// Returns the material without the terms that the chosen renderer and shadow setting ignore. The
// flat renderer gets a material that only emits the surface's colour.
Material as_rendered(Material material, const RenderParams& params);

// Each function returns one record for each of the scene's materials, after as_rendered().
std::vector<Vec4f> pack_materials(const Scene& scene);
std::vector<Vec4f> pack_extended_materials(const Scene& scene);

std::vector<Vec4f> pack_images(std::span<const Texture> textures);

// Returns whether a shadow ray may pass a surface of this material, which transmits or has
// an alpha mask.
bool is_transparent(const Material& material, const RenderParams& params);

}  // namespace mpitrace
