#include "worker/shade/material_records.h"

#include <bit>

#include "worker/kernel/geometry.h"

namespace mpitrace {
namespace {

float one_if(bool condition) { return condition ? 1 : 0; }
float one_if(Toggle toggle) { return one_if(toggle == Toggle::kOn); }

}  // namespace

Material as_rendered(Material material, const RenderParams& params) {
  if (params.renderer == Renderer::kFlat) {
    material = {.ambient = 0,
                .diffuse = 0,
                .emit = 1,
                .fogged = Toggle::kOff,
                .extended = material.extended};
  }
  if (params.highlights == Highlights::kNone) material.specular = {};
  if (params.renderer != Renderer::kWhitted) {
    material.reflect = material.transmit = material.extended.fresnel = 0;
    material.extended.opacity = 1;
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
    records.push_back(
        make_vec4f(material.shadow_transmittance, static_cast<float>(extended.metal)));
    records.push_back({extended.opacity, one_if(extended.fades), one_if(extended.opaque_at_rim),
                       one_if(material.fogged)});
    records.push_back({extended.outline, extended.outline_power,
                       std::bit_cast<float>(extended.first_clip),
                       std::bit_cast<float>(extended.clips)});
    records.push_back(make_vec4f(extended.checker_colour, one_if(extended.checker)));
    records.push_back({extended.uv_scale[0], extended.uv_scale[1], extended.bump_height,
                       one_if(extended.has_pattern())});
    records.push_back(pack_image(scene, extended.texture));
    records.push_back(pack_image(scene, extended.bump));
  }
  return records;
}

Vec4f pack_image(const Scene& scene, TextureNumber number) {
  if (number == kNoTexture) return {1, 1, 0, 0};
  const auto [first, width, height, depth] = scene.textures[number];
  return {static_cast<float>(width), static_cast<float>(height), static_cast<float>(depth),
          std::bit_cast<float>(first * std::uint32_t{sizeof(Texel)})};
}

bool is_transparent(const Material& material, const RenderParams& params) {
  return material.extended.clips > 0 || as_rendered(material, params).shadow_transmittance != Rgb{};
}

}  // namespace mpitrace
