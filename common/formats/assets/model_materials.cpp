#include "common/formats/assets/model_materials.h"

#include <algorithm>

#include "common/formats/assets/named_files.h"
#include "common/formats/text/extension.h"
#include "common/math/elementary.h"

namespace mpitrace {
namespace {

// Returns a finite, non-negative value, whatever the file says.
float clamp_value(float value, float most = 1e6F) { return value > 0 ? std::min(value, most) : 0; }

float number_of(const aiMaterial& material, float otherwise, const char* key, unsigned type,
                unsigned index) {
  material.Get(key, type, index, otherwise);
  return clamp_value(otherwise);
}

Rgb colour_of(const aiMaterial& material, float otherwise, const char* key, unsigned type,
              unsigned index) {
  aiColor3D colour;
  if (material.Get(key, type, index, colour) != aiReturn_SUCCESS) return Rgb::grey(otherwise);
  return {clamp_value(colour.r), clamp_value(colour.g), clamp_value(colour.b)};
}

// Approximates glTF's microfacet model by a highlight of about the same width and strength.
void set_roughness(float roughness, Material& material) {
  const float smoothness = 1 - std::min(roughness, 1.0F);
  material.specular = Rgb::grey(0.6F * smoothness * smoothness);
  const auto fourth_power = static_cast<float>(portable::pow(std::max(roughness, 0.01F), 4));
  material.shininess = std::clamp(0.5F / fourth_power, 2.0F, 1000.0F);
}

}  // namespace

const aiMaterial& ModelMaterials::material_of(const aiMesh& part) const {
  if (part.mMaterialIndex >= source_.mNumMaterials)
    throw InputError("a part names a material that is not there");
  return *source_.mMaterials[part.mMaterialIndex];
}

Appearance ModelMaterials::appearance_of(const aiMesh& part) {
  const auto known = appearances_.find(part.mMaterialIndex);
  if (known != appearances_.end()) return known->second;
  return appearances_[part.mMaterialIndex] = convert(material_of(part));
}

ModelUvSet ModelMaterials::uv_set_of(const aiMesh& part) const {
  const aiMaterial& material = material_of(part);
  aiString name;
  material.Get(AI_MATKEY_NAME, name);
  const auto map = uv_transforms_.find(name.C_Str());
  unsigned set = 0;
  material.GetTexture(aiTextureType_DIFFUSE, 0, &name, nullptr, &set);
  return {part.HasTextureCoords(set) ? set : 0,
          map != uv_transforms_.end() ? map->second : Affine{}};
}

Appearance ModelMaterials::convert(const aiMaterial& source) {
  Appearance appearance{Rgb::grey(1), static_cast<std::uint32_t>(used_.size())};
  Material& material = used_.emplace_back();
  aiString name;
  source.Get(AI_MATKEY_NAME, name);
  aiString alpha_mode;
  // Only Assimp's glTF importer sets this key.
  const bool is_gltf = source.Get("$mat.gltf.alphaMode", 0, 0, alpha_mode) == aiReturn_SUCCESS;
  appearance.colour = colour_of(source, 1, AI_MATKEY_COLOR_DIFFUSE);
  ExtendedMaterial& extended = material.extended;
  extended.texture = image(source, aiTextureType_DIFFUSE, ImageUse::kColours);
  extended.bump = image(source, aiTextureType_HEIGHT, ImageUse::kHeights);
  // A textured .mtl material often has black or no colour, and Assimp's default for none is grey.
  const bool lacks_colour = appearance.colour == Rgb{} || appearance.colour == Rgb::grey(0.6F);
  const bool may_lack_colour =
      extended.texture != kNoTexture || name == aiString(AI_DEFAULT_MATERIAL_NAME);
  if (!is_gltf && may_lack_colour && lacks_colour) appearance.colour = Rgb::grey(1);
  // Emission maps are not read, and their colour factor alone would make the whole part glow.
  if (source.GetTextureCount(aiTextureType_EMISSIVE) == 0)
    material.emission = colour_of(source, 0, AI_MATKEY_COLOR_EMISSIVE);

  if (is_gltf) {
    set_roughness(number_of(source, 1, AI_MATKEY_ROUGHNESS_FACTOR), material);
  } else if (const float shininess = number_of(source, 0, AI_MATKEY_SHININESS); shininess >= 1) {
    material.shininess = shininess;
    material.specular = colour_of(source, 0, AI_MATKEY_COLOR_SPECULAR);
  }
  // .mtl files disagree on whether 0 is clear or opaque. Nobody models an invisible surface, so 0
  // is taken for opaque.
  const float opacity = number_of(source, 1, AI_MATKEY_OPACITY);
  if (opacity < 1 && (is_gltf ? alpha_mode == aiString("BLEND") : opacity > 0)) {
    extended.opacity = opacity;
    extended.fades = Toggle::kOn;
    material.shadow_transmittance = Rgb::grey(1 - opacity);
  }
  return appearance;
}

TextureNumber ModelMaterials::image(const aiMaterial& material, aiTextureType type, ImageUse use) {
  aiString name;
  if (material.GetTexture(type, 0, &name) != aiReturn_SUCCESS || name.length == 0)
    return kNoTexture;
  if (const aiTexture* packed = source_.GetEmbeddedTexture(name.C_Str())) {
    const auto [entry, is_new] = embedded_.try_emplace(packed, kNoTexture);
    // If mHeight is 0, the data is an image file and mWidth is its size in bytes.
    if (is_new && packed->mHeight == 0)
      entry->second =
          context_.images.add({reinterpret_cast<const char*>(packed->pcData), packed->mWidth}, use);
    return entry->second;
  }
  const std::filesystem::path path = find_named_file(name.C_Str(), folders_, context_.sources);
  if (!named_by_extension<ImageKind>(path)) {
    context_.diagnostics.warn(place_, fmt::format("{} is left out: images must be PNG, JPEG or EXR",
                                                  in_quotes(path.filename().string())));
    return kNoTexture;
  }
  return context_.images.load(path, use);
}

}  // namespace mpitrace
