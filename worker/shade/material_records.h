#pragma once

#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/vec4f.h"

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
//   1 kShadowField   shadow_transmittance (r, g, b)                   metal, as 0, 1 or 2
//   2 kOpacityField  opacity       fades?          opaque_at_rim?     fogged?
//   3 kOutlineField  outline       outline_power   bits(first_clip)   bits(clips)
//   4 kCheckerField  checker_colour (r, g, b)                         checker?
//   5 kUvScaleField  uv_scale[0]   uv_scale[1]     bump_height        has_pattern()?
//   6 kTextureField  the image field of `texture`
//   7 kBumpField     the image field of `bump`
//
// An image field, from pack_image(), locates an image in BuiltScene::texels:
//
//                    x             y               z                  w
//   an image         width         height          depth              bits(offset in bytes)
//   kNoTexture       1             1               0                  0
namespace mpitrace {

inline constexpr int kMaterialFieldsLog2 = 2;
inline constexpr int kExtendedFieldsLog2 = 3;

enum ExtendedMaterialField : int {
  kTintField,
  kShadowField,
  kOpacityField,
  kOutlineField,
  kCheckerField,
  kUvScaleField,
  kTextureField,
  kBumpField,
};

// Returns the material without the terms that the chosen renderer and shadow setting ignore. The
// flat renderer gets a material that only emits the surface's colour.
Material as_rendered(Material material, const RenderParams& params);

// Each function returns one record for each of the scene's materials, after as_rendered().
std::vector<Vec4f> pack_materials(const Scene& scene);
std::vector<Vec4f> pack_extended_materials(const Scene& scene);

Vec4f pack_image(const Scene& scene, TextureNumber number);

// Returns whether a shadow ray may pass a surface of this material, by transmission or by clipping.
bool is_transparent(const Material& material, const RenderParams& params);

}  // namespace mpitrace
