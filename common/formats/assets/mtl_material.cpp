// Turns the materials of an .mtl file into ours.

#include "common/formats/assets/model_materials.h"
#include "common/formats/assets/mtl_entry.h"

namespace mpitrace {
namespace {

// Blender and others name normal maps as bump maps. Heights are grey, and normals average to the
// light blue of (0, 0, 1).
bool holds_normals(const TextureLoader& images, TextureNumber image) {
  constexpr int kSide = 16;
  Vec3 mean;
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      const auto [r, g, b, alpha] =
          images.texel_at(image, (column + 0.5) / kSide, (row + 0.5) / kSide);
      mean = mean + Vec3{r, g, b} / (kSide * kSide);
    }
  }
  return mean.z > std::max(mean.x, mean.y) + 0.08 && std::abs(mean.x - 0.5) < 0.35 &&
         std::abs(mean.y - 0.5) < 0.35;
}

void load_mtl_maps(const MtlEntry& entry, std::span<const std::filesystem::path> folders,
                   ModelFile& model, ExtendedMaterial& extended) {
  TextureLoader& images = model.context.images;
  TextureNumber colours = kNoTexture;
  for (const auto& [named_role, given] : entry.images) {
    MapRole role = named_role;
    ImageMap map = given.map;
    TextureNumber& image = map.lookup.image;
    const bool is_alpha_of_colours = role == kAlphaMap && colours != kNoTexture &&
                                     given.name == entry.images.at(kColourMap).name &&
                                     !given.names_channel;
    if (is_alpha_of_colours && !images.use_alpha_as_coverage(colours)) continue;
    // Blender names its roughness image so, and then writes no Ns for it to multiply.
    if (role == kShininessMap && entry.shininess < 1) role = kRoughnessMap;
    image = is_alpha_of_colours ? colours : load_model_image(given.name, folders, role, model);
    if (image == kNoTexture) continue;
    if (role == kColourMap) colours = image;
    if (role == kAlphaMap && !given.names_channel && images.has_alpha(image))
      map.channel = ImageMap::Channel::kAlpha;
    if (role == kBumpMap && holds_normals(images, image)) role = kNormalMap;
    if (!extended.has(role)) extended.maps[role] = images.add_map(map);
  }
}

// Applies the mirror and the glass of the illumination models from 3 on. Returns the opacity that
// is left.
float set_mtl_bounces(const MtlEntry& entry, float opacity, Material& material) {
  const int model = entry.illumination;
  ExtendedMaterial& extended = material.extended;
  const float mirror = std::min(brightest(entry.specular), 1.0F);
  // Maya writes 4, for glass, in every material.
  if (mirror > 0 && (model == 3 || model == 5 || model == 6 || (model == 4 && opacity < 1))) {
    material.reflect = mirror;
    extended.mirror_tint = entry.specular * (1 / brightest(entry.specular));
  }
  if (entry.ior > 1 && (model == 5 || model == 7)) extended.fresnel = 1;
  if (model != 6 && model != 7) return opacity;
  material.ior = entry.ior > 0 ? entry.ior : 1;
  material.transmit = (opacity < 1 ? 1 - opacity : 1) * (1 - material.reflect);
  material.ambient = material.diffuse = opacity;
  extended.tint = entry.filter;
  material.shadow_transmittance = entry.filter * material.transmit;
  return 1;
}

void list_what_is_left_out(const MtlEntry& entry, ModelFile& model) {
  for (const std::string& what : entry.left_out) model.leave_out(what + " of its materials");
  const auto colours = entry.images.find(kColourMap);
  if (!entry.ambient_image.empty() &&
      (colours == entry.images.end() || colours->second.name != entry.ambient_image))
    model.leave_out("'map_Ka' of its materials");
  const bool refracts = entry.illumination == 6 || entry.illumination == 7;
  if (!refracts && entry.filter != Rgb::grey(1) && entry.filter != Rgb{})
    model.leave_out("'Tf' of materials whose illum is not 6 or 7");
  if (!refracts && entry.ior > 1 && entry.opacity > 0 && entry.opacity < 1)
    model.leave_out("refraction by 'Ni' in materials whose illum is not 6 or 7");
  if (entry.illumination == 8 || entry.illumination > 9 || entry.illumination < 0)
    model.leave_out(fmt::format("illum {} of its materials", entry.illumination));
}

}  // namespace

ModelMaterial material_of(const MtlEntry& entry, std::span<const std::filesystem::path> folders,
                          ModelFile& model) {
  list_what_is_left_out(entry, model);
  Material material;
  ExtendedMaterial& extended = material.extended;
  load_mtl_maps(entry, folders, model, extended);
  // Exporters leave a colour black, or out, where an image replaces it.
  const auto factor_for = [&](MapRole role, Rgb colour) {
    return extended.has(role) && colour == Rgb{} ? Rgb::grey(1) : colour;
  };
  // Without its image, the factor alone would make the whole part glow.
  if (extended.has(kEmissionMap) || !entry.images.contains(kEmissionMap))
    material.emission = factor_for(kEmissionMap, entry.emission);

  // .mtl files disagree on whether 0 is clear or opaque. Nobody models an invisible surface, so 0
  // is taken for opaque.
  float opacity = entry.opacity > 0 ? entry.opacity : 1;
  const bool is_physical =
      entry.roughness || extended.has(kRoughnessMap) || extended.has(kMetallicMap);
  // Exporters of roughness and metal pick an illum from 3 to 5 only as a stand-in for those.
  if (!is_physical || entry.illumination > 5) opacity = set_mtl_bounces(entry, opacity, material);
  if (is_physical) {
    // Here an image replaces the number.
    set_metallic_roughness(extended.has(kMetallicMap) ? 1 : entry.metallic.value_or(0),
                           extended.has(kRoughnessMap) ? 1 : entry.roughness.value_or(0.5F),
                           material);
  } else if (entry.shininess >= 1 && entry.illumination != 1) {
    material.shininess = entry.shininess;
    material.specular = factor_for(kSpecularMap, entry.specular);
    extended.metallic = entry.metallic.value_or(0);
  }
  if (entry.illumination == 0) set_unlit(material);
  set_opacity(opacity, material);
  const Rgb unset = Rgb::grey(extended.has(kColourMap) ? 1 : 0.6F);
  return {factor_for(kColourMap, entry.diffuse.value_or(unset)), material};
}

}  // namespace mpitrace
