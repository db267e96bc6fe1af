#pragma once

#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/vec4f.h"

namespace mpitrace {

inline constexpr int kMaterialFieldsLog2 = 2;
inline constexpr int kExtendedFieldsLog2 = 3;

enum ExtendedMaterialField : int {
  // With Fresnel's share.
  kTintField,
  // With the Metal.
  kShadowField,
  // The opacity, 1 if it fades, 1 if it is opaque at the rim, and 1 if it is fogged.
  kOpacityField,
  // The outline and its power, then the bits of the first clip and of the count.
  kOutlineField,
  // With 1 if there are checks.
  kChecksField,
  // Along u and v, the relief, and 1 if there is any pattern.
  kUvScaleField,
  // Two pack_image()s.
  kTextureField,
  kBumpField,
};

// What the scene's renderer makes of a material.
Material as_rendered(Material material, const RenderParams& params);

// The materials' records, with the scene's ambient light folded in.
std::vector<Vec4f> pack_materials(const Scene& scene);
std::vector<Vec4f> pack_extended_materials(const Scene& scene);

// The width and height, 1 if there is an image at all, and the bits of its first byte's place.
Vec4f pack_image(const Scene& scene, TextureNumber number);

// Whether shadow rays must do more at a surface than stop.
bool is_transparent(const Material& material, const RenderParams& params);

}  // namespace mpitrace
