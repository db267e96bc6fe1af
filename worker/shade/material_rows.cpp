#include "worker/shade/material_rows.h"

#include <bit>

#include "worker/kernel/geometry.h"

namespace mpitrace {
namespace {

float one_if(bool condition) { return condition ? 1 : 0; }
float one_if(Toggle toggle) { return one_if(toggle == Toggle::kOn); }

}  // namespace

Material as_rendered(Material material, const TraceRules& rules) {
  if (rules.renderer == Renderer::kFlat) {
    material = {
        .ambient = 0, .diffuse = 0, .emit = 1, .fogged = Toggle::kOff, .finish = material.finish};
  }
  if (rules.renderer != Renderer::kWhitted) {
    material.reflect = material.transmit = material.finish.fresnel = 0;
    material.finish.opacity = 1;
  }
  if (rules.renderer != Renderer::kWhitted || rules.shadows == Toggle::kOff) {
    material.shadows = Toggle::kOff;
    material.passes = {};
  }
  return material;
}

std::vector<Row> pack_materials(const Scene& scene) {
  static_assert(kMaxMaterials <= kMaterialMask);
  std::vector<Row> rows;
  for (const Material& typed : scene.materials) {
    const Material material = as_rendered(typed, scene.rules);
    rows.push_back(make_row(scene.rules.ambient * material.ambient, material.diffuse));
    rows.push_back(make_row(material.specular, material.shininess));
    rows.push_back({material.reflect, material.transmit, material.ior, material.emit});
    rows.push_back(make_row(material.glow, one_if(material.shadows)));
  }
  return rows;
}

std::vector<Row> pack_finishes(const Scene& scene) {
  std::vector<Row> rows;
  for (const Material& typed : scene.materials) {
    const Material material = as_rendered(typed, scene.rules);
    const Finish& finish = material.finish;
    rows.push_back(make_row(finish.tint, finish.fresnel));
    rows.push_back(make_row(material.passes, static_cast<float>(finish.metal)));
    rows.push_back({finish.opacity, one_if(finish.fades), one_if(finish.opaque_at_rim),
                    one_if(material.fogged)});
    rows.push_back({finish.outline, finish.outline_power, std::bit_cast<float>(finish.first_clip),
                    std::bit_cast<float>(finish.clips)});
    rows.push_back(make_row(finish.check_colour, one_if(finish.checked)));
    rows.push_back({finish.tiles[0], finish.tiles[1], finish.relief, one_if(finish.has_pattern())});
    rows.push_back(image_row(scene, finish.texture));
    rows.push_back(image_row(scene, finish.bump));
  }
  return rows;
}

Row image_row(const Scene& scene, TextureNumber number) {
  if (number == kNoTexture) return {1, 1, 0, 0};
  const auto [first, width, height] = scene.textures[number];
  return {static_cast<float>(width), static_cast<float>(height), 1,
          std::bit_cast<float>(first * std::uint32_t{sizeof(Texel)})};
}

bool is_veil(const Material& material, const TraceRules& rules) {
  return material.finish.clips > 0 || as_rendered(material, rules).passes != Rgb{};
}

}  // namespace mpitrace
