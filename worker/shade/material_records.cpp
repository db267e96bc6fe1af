#include "worker/shade/material_records.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/math/elementary.h"

namespace mpitrace {
namespace {

float one_if(bool condition) { return condition ? 1 : 0; }
float one_if(Toggle toggle) { return one_if(toggle == Toggle::kOn); }

float optical_depth(float transmittance) {
  const double depth = transmittance > 0 ? -portable::log2(transmittance) : kMaxOpticalDepth;
  const double steps =
      std::round(std::clamp<double>(depth, 0, kMaxOpticalDepth) / kOpticalDepthStep);
  return static_cast<float>(steps) * kOpticalDepthStep;
}

bool has_highlights(const RenderParams& params) {
  return params.highlights != Highlights::kNone && params.renderer != Renderer::kFlat;
}

}  // namespace

Material as_rendered(Material material, const RenderParams& params) {
  if (params.renderer == Renderer::kFlat) {
    material = {.ambient = 0,
                .diffuse = 0,
                .emit = 1,
                .fogged = Toggle::kOff,
                .extended = material.extended};
  }
  if (!has_highlights(params)) material.specular = {};
  if (params.renderer != Renderer::kWhitted) {
    material.reflect = material.transmit = material.extended.fresnel = 0;
    material.extended.opacity = 1;
    material.extended.metallic = 0;
    if (material.extended.alpha_mode == AlphaMode::kBlend)
      material.extended.alpha_mode = AlphaMode::kOpaque;
  }
  if (params.renderer != Renderer::kWhitted || params.shadows == Toggle::kOff) {
    material.shadows = Toggle::kOff;
    material.shadow_transmittance = {};
  }
  return material;
}

std::vector<Vec4f> pack_materials(const Scene& scene) {
  static_assert(kMaxMaterials <= kMaterialMask);
  std::vector<Vec4f> records;
  for (const Material& source : scene.materials) {
    const Material material = as_rendered(source, scene.params);
    records.push_back(make_vec4f(scene.params.ambient * material.ambient, material.diffuse));
    records.push_back(make_vec4f(material.specular, material.shininess));
    records.push_back({material.reflect, material.transmit, material.ior, material.emit});
    records.push_back(make_vec4f(material.emission, one_if(material.shadows)));
  }
  return records;
}

std::vector<Vec4f> pack_extended_materials(const Scene& scene) {
  std::vector<Vec4f> records;
  for (const Material& source : scene.materials) {
    const Material material = as_rendered(source, scene.params);
    const ExtendedMaterial& extended = material.extended;
    records.push_back(make_vec4f(extended.tint, extended.fresnel));
    const auto [red, green, blue] = material.shadow_transmittance;
    records.push_back({optical_depth(red), optical_depth(green), optical_depth(blue),
                       static_cast<float>(extended.metal)});
    records.push_back({extended.opacity, one_if(extended.fades), one_if(extended.opaque_at_rim),
                       one_if(material.fogged)});
    records.push_back({extended.outline, extended.outline_power,
                       std::bit_cast<float>(extended.first_clip),
                       std::bit_cast<float>(extended.clips)});
    records.push_back(make_vec4f(extended.checker_colour, one_if(extended.checker)));
    records.push_back({extended.uv_scale[0], extended.uv_scale[1],
                       static_cast<float>(extended.alpha_mode), one_if(extended.has_pattern())});
    records.push_back({extended.metallic, extended.roughness,
                       one_if(extended.has(kRoughnessMap) && has_highlights(scene.params)),
                       static_cast<float>(extended.transmission)});
    records.push_back(make_vec4f(extended.mirror_tint, one_if(extended.has_patterned_shadow())));
  }
  return records;
}

std::vector<Vec4f> pack_images(std::span<const Texture> textures) {
  std::vector<Vec4f> fields;
  for (; !textures.empty(); textures = textures.subspan(textures[0].levels)) {
    for (const Texture& level : textures.first(textures[0].levels)) {
      const std::uint32_t offset = (level.first_texel - textures[0].first_texel) * sizeof(Texel);
      fields.push_back({static_cast<float>(level.width), static_cast<float>(level.height),
                        static_cast<float>(level.depth), std::bit_cast<float>(offset)});
    }
  }
  return fields;
}

bool is_transparent(const Material& material, const RenderParams& params) {
  const ExtendedMaterial& extended = material.extended;
  if (extended.alpha_mode == AlphaMode::kMask) return true;
  const Material rendered = as_rendered(material, params);
  return rendered.shadow_transmittance != Rgb{} ||
         (rendered.extended.alpha_mode == AlphaMode::kBlend && extended.has_patterned_shadow());
}

}  // namespace mpitrace
